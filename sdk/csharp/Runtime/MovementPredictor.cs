#nullable enable

using System;
using System.Collections.Generic;
using System.Threading;

namespace Driftlands
{
    /// <summary>
    /// Steers the player, and says where to draw them without waiting for the server.
    /// It runs the server's rule in local steps, each as long as a drain. After a tick it starts again from the server's
    /// position, and replays the steps that the server has yet to run. Any difference fades out over a few frames.
    /// </summary>
    public sealed class MovementPredictor
    {
        /// <summary>A move lapses on the server unless it is sent again.</summary>
        private const int ResendSteps = 25;

        /// <summary>A larger correction means that the player has been teleported, and is not smoothed.</summary>
        private const double TeleportDistance = 300;
        private const double FadeSeconds = 0.09;

        private readonly DriftlandsClient client;
        private readonly World world;
        private readonly Func<long, long, bool> isOpen;

        /// <summary>The last confirmed move, if any, and every move since.</summary>
        private readonly List<SentMove> moves = new();

        /// <summary>A new welcome shows as new tables.</summary>
        private Tables? tables;
        private Point correction;
        private long step;
        private double stepFraction;
        private long reconciledDrain;

        /// <summary>A teleport stops the player on the server, so the move must be sent again.</summary>
        private bool wasTeleported;

        public MovementPredictor(DriftlandsClient client)
        {
            this.client = client;
            world = client.World;
            isOpen = world.IsOpen;
        }

        /// <summary>Where to draw the player: the position, part of the next step, and the fading correction.</summary>
        public Point DisplayPosition { get; private set; }

        /// <summary>The predicted position after the last whole step.</summary>
        public Point Position { get; private set; }

        /// <summary>In units for each drain.</summary>
        public Point Velocity { get; private set; }

        /// <summary>Runs one frame, and sends a move when one is needed. Call it after the client's Update.</summary>
        /// <param name="seconds">The real time since the last frame.</param>
        /// <param name="dx">The direction, from -100 (west) to 100 (east).</param>
        /// <param name="dy">The direction, from -100 (north) to 100 (south).</param>
        public void Update(double seconds, int dx, int dy)
        {
            var canMove = client.Status == ConnectionStatus.Online && world.Me?.State == "alive";
            if (tables != world.Tables || !canMove)
            {
                moves.Clear();
                Velocity = default;
            }
            if (tables != world.Tables)
            {
                tables = world.Tables;
                correction = default;
                Position = world.Position().GetValueOrDefault();
            }
            if (reconciledDrain != world.Drain)
            {
                Reconcile();
            }
            if (canMove)
            {
                Steer(Math.Clamp(dx, -100, 100), Math.Clamp(dy, -100, 100));
            }
            Advance(seconds);
        }

        private void Steer(int dx, int dy)
        {
            var velocity = Movement.VelocityOf(dx, dy, world.Content.Rules.WalkSpeed);
            var isResendDue = velocity != default &&
                (wasTeleported || moves.Count == 0 || step - moves[^1].Step >= ResendSteps);
            // At a high frame rate, a move in every frame would use up the player's limit on commands.
            var hasSentThisStep = moves.Count > 0 && moves[^1].Step == step + 1;
            if (hasSentThisStep || (velocity == Velocity && !isResendDue))
            {
                return;
            }
            Velocity = velocity;
            wasTeleported = false;
            var move = new SentMove(step + 1, velocity);
            moves.Add(move);
            var waiter = new Waiter(result => move.Drain = result.Drain, _ => moves.Remove(move), CancellationToken.None);
            client.Send(Command.Move(dx, dy), waiter);
        }

        private void Advance(double seconds)
        {
            for (stepFraction += seconds * world.TickRate; stepFraction >= 1; stepFraction--)
            {
                step++;
                Position = Movement.Slide(Position, Velocity, isOpen);
            }
            var next = Movement.Slide(Position, Velocity, isOpen);
            correction *= Math.Exp(-seconds / FadeSeconds);
            DisplayPosition = Position + (next - Position) * stepFraction + correction;
        }

        private void Reconcile()
        {
            reconciledDrain = world.Drain;
            moves.RemoveRange(0, Math.Max(moves.FindLastIndex(move => move.Drain != null), 0));
            var replayed = world.Position() ?? Position;
            var velocity = default(Point);
            var nextMove = 0;
            for (var replayedStep = ServerStep() + 1; replayedStep <= step; replayedStep++)
            {
                for (; nextMove < moves.Count && moves[nextMove].Step <= replayedStep; nextMove++)
                {
                    velocity = moves[nextMove].Velocity;
                }
                replayed = Movement.Slide(replayed, velocity, isOpen);
            }
            var isTeleport = replayed.DistanceTo(Position) > TeleportDistance;
            wasTeleported |= isTeleport;
            correction = isTeleport ? default : correction + Position - replayed;
            Position = replayed;
        }

        /// <summary>
        /// The local step that the server has reached. A confirmed move pairs a step with a drain, so it counts on from
        /// there, but stops before the first move that the server has not confirmed.
        /// </summary>
        private long ServerStep()
        {
            var reached = step;
            foreach (var move in moves)
            {
                reached = Math.Min(reached, move.Drain is long drain ? move.Step + world.Drain - drain : move.Step - 1);
            }
            return reached;
        }

        private sealed class SentMove
        {
            public SentMove(long step, Point velocity)
            {
                Step = step;
                Velocity = velocity;
            }

            /// <summary>The first local step that uses the move.</summary>
            public long Step { get; }
            public Point Velocity { get; }

            /// <summary>The drain that ran the move, once it is confirmed.</summary>
            public long? Drain { get; set; }
        }
    }
}
