#nullable enable

using System;
using System.Threading;

namespace Driftlands
{
    /// <summary>
    /// One scripted walk. Each confirmed move leads to the next, so the whole walk runs inside the client's Update.
    /// </summary>
    internal sealed class Walk
    {
        private static readonly Command Stop = Command.Move(0, 0);

        private readonly DriftlandsClient client;
        private readonly Point goal;
        private readonly double reach;
        private readonly Waiter waiter;

        public Walk(DriftlandsClient client, Point goal, double reach, Waiter waiter)
        {
            this.client = client;
            this.goal = goal;
            this.reach = reach;
            this.waiter = waiter;
        }

        public void Start() => Send(Stop, _ => Steer(roundTripDrains: 0));

        private void Steer(long roundTripDrains)
        {
            if (client.NewestWalk != this)
            {
                waiter.Cancel();
                return;
            }
            var world = client.World;
            var position = PositionAfter(Math.Max(roundTripDrains - 1, 0));
            if (position.DistanceTo(goal) <= Math.Max(reach, roundTripDrains * world.Content.Rules.WalkSpeed))
            {
                Send(Stop, waiter.Succeed);
                return;
            }
            var route = world.Route(position, goal, reach / 2);
            if (route.Count == 0)
            {
                route = world.Route(position, goal, reach); // the goal may be inside something solid
            }
            if (route.Count == 0)
            {
                Send(Stop, _ => waiter.Fail(new DriftlandsException(ErrorCodes.NoRoute, "There is no way there.")));
                return;
            }
            var (dx, dy) = Movement.Heading(position, route[0]);
            var sentAt = world.Drain;
            Send(Command.Move(dx, dy), result => Steer(Math.Min(result.Drain - sentAt, world.TickRate / 2)));
        }

        /// <summary>
        /// Where the player will be when the next command arrives, or is now if that tile is blocked.
        /// </summary>
        private Point PositionAfter(long drains)
        {
            var world = client.World;
            var ahead = world.Position(drain: world.Drain + drains).GetValueOrDefault();
            var isOpen = world.IsOpen(Movement.TileOf(ahead.X), Movement.TileOf(ahead.Y));
            return isOpen ? ahead : world.Position().GetValueOrDefault();
        }

        private void Send(Command command, Action<CommandResult> next) =>
            client.Send(command, new Waiter(next, Abandon, waiter.Cancellation));

        private void Abandon(Exception error)
        {
            if (client.NewestWalk == this)
            {
                // Without this, the player would walk on until the last move lapses.
                client.Send(Stop, new Waiter(_ => { }, _ => { }, CancellationToken.None));
            }
            waiter.Fail(error);
        }
    }
}
