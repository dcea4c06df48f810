using System.Linq;
using static Driftlands.Tests.Check;

namespace Driftlands.Tests
{
    /// <summary>The predictor against a fake server, in frames as long as a drain.</summary>
    internal static class PredictionTests
    {
        private const double Frame = 0.02;

        public static void WithLatencyAWalkIsShownWithoutAHitchAndTheMoveIsRepeated()
        {
            var server = FakeServer.Joined();
            var predictor = new MovementPredictor(server.Client);
            for (var frame = 1; frame <= 40; frame++)
            {
                // The move reaches the server in drain 4, and each tick takes as long to come back.
                if (frame == 6)
                {
                    server.Tick(4, "'changes': {'motion': {'1': [60, 50, 10, 0]}}, " + Confirmed(1));
                }
                else if (frame == 32)
                {
                    server.Tick(30, Confirmed(2)); // the move was repeated in frame 27
                }
                else if (frame > 6)
                {
                    server.Tick(frame - 2);
                }
                predictor.Update(Frame, 100, 0);
                Equal(predictor.DisplayPosition, new Point(50 + 10 * frame, 50));
            }
            Sequence(server.Sent.Select(message => message["type"]), "hello move move");
        }

        public static void AJitteringStickSendsAtMostOneMoveForEachDrain()
        {
            var server = FakeServer.Joined();
            var predictor = new MovementPredictor(server.Client);
            for (var frame = 0; frame < 80; frame++)
            {
                predictor.Update(Frame / 8, 100, frame % 3 * 50);
            }
            var moves = server.Sent.Count - 1;
            True(moves is >= 5 and <= 11, $"{moves} moves were sent in ten drains");
        }

        public static void AfterATeleportTheMoveIsSentAgainAtOnce()
        {
            var server = FakeServer.Joined();
            var predictor = new MovementPredictor(server.Client);
            predictor.Update(Frame, 100, 0);
            server.Tick(2, "'changes': {'motion': {'1': [550, 50, 0, 0]}}, " + Confirmed(1));
            predictor.Update(Frame, 100, 0);
            predictor.Update(Frame, 100, 0);
            Sequence(server.Sent.Select(message => message["type"]), "hello move move");
        }

        public static void ASmallCorrectionFadesAndALargeOneJumps()
        {
            var server = FakeServer.Joined();
            var predictor = new MovementPredictor(server.Client);
            predictor.Update(Frame, 0, 0);
            server.Tick(2, "'changes': {'motion': {'1': [150, 50, 0, 0]}}");
            predictor.Update(Frame, 0, 0);
            Equal(predictor.Position.X, 150);
            True(predictor.DisplayPosition.X is > 50 and < 100, $"{predictor.DisplayPosition} has begun to follow");
            predictor.Update(1, 0, 0);
            True(predictor.DisplayPosition.X > 149.9, $"{predictor.DisplayPosition} has arrived");
            server.Tick(3, "'changes': {'motion': {'1': [950, 50, 0, 0]}}");
            predictor.Update(Frame, 0, 0);
            Equal(predictor.DisplayPosition.X, 950);
        }

        public static void ADownedOrDisconnectedPlayerStandsStillAndAWelcomeStartsAfresh()
        {
            var server = new FakeServer();
            var predictor = new MovementPredictor(server.Client);
            predictor.Update(Frame, 100, 0);
            server.Welcome();
            server.Tick(2, "'changes': {'sessionActors': {'k': {'actorId': 1, 'state': 'downed'}}}");
            predictor.Update(Frame, 100, 0);
            Equal((predictor.DisplayPosition.X, server.Sent.Count), (50, 1));
            server.Tick(3, "'changes': {'sessionActors': {'k': {'actorId': 1, 'state': 'alive'}}}");
            predictor.Update(Frame, 100, 0);
            server.Deliver(new Closed(Closed.Lost));
            predictor.Update(Frame, 100, 0);
            Equal(predictor.DisplayPosition.X, 60);
            server.Pass(1);
            server.Welcome();
            predictor.Update(Frame, 0, 0);
            Equal(predictor.DisplayPosition.X, 50);
        }

        private static string Confirmed(int seq) => $"'results': [{{'seq': {seq}, 'ok': true}}]";
    }
}
