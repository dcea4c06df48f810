using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using static Driftlands.Tests.Check;

namespace Driftlands.Tests
{
    /// <summary>The client against the real server. In a small world, Ada starts with 50 wood.</summary>
    internal static class DaemonTests
    {
        private static readonly Command Wall = Command.Place("wall", 1, 0);

        public static async Task ANewWalkCancelsTheOneThatIsUnderWay()
        {
            var ada = await Frames.Join(await Host.Ask("serve small"), "Ada");
            var goal = new Point(-350, 50);
            var first = ada.WalkToAsync(new Point(450, 50));
            var second = ada.WalkToAsync(goal);
            await EndsAs(first, "cancelled");
            await EndsAs(second, "ok");
            True(ada.World.Position()!.Value.X < 0, $"{ada.World.Position()} is towards {goal}");
        }

        public static async Task CommandsAreConfirmedRefusedOrDurableAndTheMirrorEqualsAFreshWelcome()
        {
            var link = await Host.Ask("serve without-homestead");
            var ada = await Frames.Join(link, "Ada");
            var world = ada.World;
            var events = new List<GameEvent>();
            var changed = new List<string>();
            ada.EventReceived += events.Add;
            ada.Ticked += changes => changed.AddRange(changes.Structures.Select(row => $"{row.Key}={row.Value?.X}"));

            var wall = await ada.SendDurableAsync(Wall);
            True(world.Durable >= wall.Drain && world.Changed >= wall.Drain, "the wall is saved");
            Equal(events.OfType<PlacedEvent>().Single().InstanceId, wall.InstanceId);
            await EndsAs(ada.SendAsync(Wall), ErrorCodes.Occupied);
            await EndsAs(ada.SendAsync(Command.Say(new string('é', 4500))), ErrorCodes.BadCommand);
            await ada.SendAsync(Command.Say("\"żółw\" 🐢"));
            Equal(events.OfType<SaidEvent>().Single().Text, "\"żółw\" 🐢");
            var chest = await ada.SendAsync(Command.Place("chest", 0, 2));
            await ada.SendAsync(Command.Store("s" + chest.InstanceId, "wood", 7));
            Equal(world.Count("wood"), 33);

            await ada.WalkToAsync(new Point(450, 50));
            True(world.Position()!.Value.X >= 200, $"{world.Position()} is beyond the wall");
            var placed = world.Tables.Structures[wall.InstanceId!];
            await ada.WalkToAsync(new Point(placed.X * 100 + 50, placed.Y * 100 + 50), reach: 150);
            await EndsAs(ada.WalkToAsync(new Point(9000, 9000)), ErrorCodes.NoRoute);
            await EndsAs(ada.WalkToAsync(new Point(double.NaN, 0)), ErrorCodes.NoRoute);
            await ada.SendAsync(Command.Demolish(wall.InstanceId!));
            Sequence(changed, "1=1 2=0 1=");

            await ada.SendAsync(Command.Move(0, 100));
            var mirrored = new Dictionary<long, JObject>();
            ada.Ticked += _ => mirrored[world.Drain] = Reflect.TablesOf(world);
            var bo = Frames.NewClient(link, Frames.OptionsOf("Bo"));
            var fresh = (Drain: 0L, Tables: new JObject());
            bo.Welcomed += () => fresh = (bo.World.Drain, Reflect.TablesOf(bo.World));
            await bo.ConnectAsync();
            await Frames.Until(() => world.Drain >= fresh.Drain);
            foreach (var table in fresh.Tables.Properties().Where(table => table.Name != "carries"))
            {
                Reflect.Same(mirrored[fresh.Drain][table.Name]!, table.Value, table.Name);
            }
        }

        public static async Task NothingHappensOutsideUpdate()
        {
            var link = await Host.Ask("serve without-homestead");
            using var ada = WatchedClient(link, "Ada", out var unread);
            var thread = Environment.CurrentManagedThreadId;
            var isInside = false;
            var log = new List<string>();
            void Note(string what) => log.Add(isInside && thread == Environment.CurrentManagedThreadId ? what : "OUTSIDE");
            void Update()
            {
                isInside = true;
                ada.Update();
                isInside = false;
            }
            async Task Script()
            {
                await ada.ConnectAsync();
                Note("connected");
                await ada.SendDurableAsync(Wall);
                Note("durable");
            }
            ada.StatusChanged += (status, _) => Note(status.ToString());
            ada.Welcomed += () => Note("welcomed");
            ada.EventReceived += gameEvent => Note(gameEvent.GetType().Name);

            var script = Script();
            Equal(ada.Status, ConnectionStatus.New);
            Update();
            await Frames.Until(() => unread() >= 2);
            Equal((ada.Status, ada.World.Me), (ConnectionStatus.Connecting, null));
            Update();

            // The stop comes after the wall is saved, so everything up to the close waits in the queue.
            var bo = await Frames.Join(link, "Bo");
            await Frames.Until(() => bo.World.Tables.Structures.Count == 1 && bo.World.Durable >= bo.World.Changed);
            await Host.Ask("stop");
            Equal((ada.Status, ada.World.Tables.Structures.Count), (ConnectionStatus.Online, 0));
            Equal(Outcome(script), "waiting");
            await Frames.Until(() =>
            {
                Update();
                return ada.Status == ConnectionStatus.Reconnecting;
            });
            var wanted = "Connecting welcomed Online connected PlacedEvent durable Reconnecting";
            Sequence(log.Where(entry => entry is not ("JoinedEvent" or "LeftEvent")), wanted);
        }

        public static async Task ARestartKeepsThePlayerAndWhatWasConfirmed()
        {
            var ada = await Frames.Join(await Host.Ask("serve small"), "Ada");
            var (you, runId) = (ada.World.You, ada.World.RunId);
            var errors = new List<string?>();
            ada.StatusChanged += (_, error) => errors.Add(error?.Code);
            var durable = ada.WhenDurableAsync(await ada.SendAsync(Wall));
            await Host.Ask("stop");
            await durable;
            await Frames.Until(() => errors.Count >= 2);
            Sequence(errors.Take(2), "Stopping disconnected");
            await Host.Ask("restart");
            await ada.ConnectAsync();
            True(ada.World.RunId != runId, "the run is new");
            Equal((ada.World.You, ada.World.Count("wood"), ada.World.IsOpen(1, 0)), (you, 48, false));
            await ada.SendAsync(Command.Demolish("1"));
        }

        public static async Task AKillFailsWhatWasInFlightOrNotDurableAndNothingIsSentTwice()
        {
            var link = await Host.Ask("serve small");
            var ada = await Frames.Join(link, "Ada");
            var neverDurable = ada.WhenDurableAsync(new CommandResult(ada.World.RunId, 1_000_000, null));
            await Host.Ask("freeze");
            var inFlight = ada.SendAsync(Wall);
            await Host.Ask("kill");
            await EndsAs(inFlight, ErrorCodes.Disconnected);
            await EndsAs(ada.SendAsync(Wall), ErrorCodes.Disconnected);
            await EndsAs(Frames.Join(link, "Bo"), ErrorCodes.Disconnected);
            Equal(Outcome(neverDurable), "waiting");
            await Host.Ask("restart");
            await EndsAs(neverDurable, ErrorCodes.Restarted);
            Equal((await ada.SendAsync(Wall)).InstanceId, "1");
            Equal(ada.World.Count("wood"), 48);
        }

        public static async Task ACancelledCommandStillRunsAndACancelledWalkStops()
        {
            var ada = await Frames.Join(await Host.Ask("serve small"), "Ada");
            using var placing = new CancellationTokenSource();
            await Host.Ask("freeze");
            var placed = ada.SendDurableAsync(Wall, placing.Token);
            await Task.Run(placing.Cancel);
            await EndsAs(placed, "cancelled");
            await Host.Ask("thaw");
            await Frames.Until(() => ada.World.Tables.Structures.Count == 1);

            using var walking = new CancellationTokenSource();
            var walk = ada.WalkToAsync(new Point(-2900, 50), cancellation: walking.Token);
            await Frames.Until(() => ada.World.Position()!.Value.X < 0);
            walking.Cancel();
            await EndsAs(walk, "cancelled");
            await ada.SendAsync(Command.Say("stopped"));
            Equal(ada.World.Tables.Motion[ada.World.Me!.ActorId].Vx, 0);
        }

        public static async Task TheTokenIsKeptForEachServerAndAFinalCloseIsNotRetried()
        {
            var link = await Host.Ask("serve small");
            var address = Link.Parse(link).Url.AbsoluteUri;
            var store = new MemoryStore();
            var first = Frames.NewClient(link, new ClientOptions { Name = "Eve", TokenStore = store });
            await first.ConnectAsync();
            var second = Frames.NewClient(address, new ClientOptions { TokenStore = store });
            await second.ConnectAsync();
            Equal(second.World.You, first.World.You);
            await Frames.Until(() => first.Status == ConnectionStatus.Closed);
            var elsewhere = Frames.NewClient(address + "other/", new ClientOptions { TokenStore = store });
            True(elsewhere.Token != first.Token, "another server gets another token");
            await EndsAs(Frames.Join(address, "Mal"), ErrorCodes.NotInvited);
            await EndsAs(Frames.Join(link, "EVE"), ErrorCodes.NameTaken);
            var third = Frames.NewClient(first.PersonalLink, new ClientOptions());
            await third.ConnectAsync();
            Equal(third.World.You, first.World.You);
        }

        public static async Task AFullServerIsTriedAgainUntilThereIsRoom()
        {
            var link = await Host.Ask("serve one-seat");
            var ada = await Frames.Join(link, "Ada");
            var bo = Frames.NewClient(link, Frames.OptionsOf("Bo"));
            var joining = bo.ConnectAsync();
            await Frames.Until(() => bo.Status == ConnectionStatus.Reconnecting);
            _ = ada.SendAsync(Command.Place("wall", 1, 0));
            ada.Close();
            await joining;
            Equal(ada.Status, ConnectionStatus.Closed);
            Equal(bo.World.Tables.Structures.Count, 1); // the close did not overtake the command
        }

        public static async Task APredictedWalkEndsWhereTheServerSays()
        {
            var ada = await Frames.Join(await Host.Ask("serve small"), "Ada");
            await ada.SendAsync(Command.Place("wall", 3, 0));
            var predictor = new MovementPredictor(ada);
            predictor.Update(0.01, 100, 0);
            Equal((predictor.DisplayPosition.X, ada.World.Position()!.Value.X), (55, 50));
            Task SteerUntil(int dx, int dy, Func<Point, bool> condition) => Frames.Until(() =>
            {
                predictor.Update(0.01, dx, dy);
                return condition(ada.World.Position()!.Value);
            });
            await SteerUntil(100, 0, at => at.X == 290);
            await SteerUntil(0, -100, at => at.Y < -100);
            predictor.Update(0.01, 0, 0);
            await ada.SendAsync(Command.Say("stopped"));
            await SteerUntil(0, 0, at => predictor.DisplayPosition.DistanceTo(at) < 0.5);
            Equal(predictor.Position, ada.World.Position());
            Equal(predictor.Position.X, 290);
        }

        public static async Task AWelcomeOf50000StructuresCostsTheFrameNothingForEachRow()
        {
            using var builder = WatchedClient(await Host.Ask("serve big"), "Builder 0", out var unread);
            var watch = Stopwatch.StartNew();
            var joining = builder.ConnectAsync();
            builder.Update();
            await Frames.Until(() => unread() >= 2);
            var waited = watch.ElapsedMilliseconds;
            var before = GC.GetAllocatedBytesForCurrentThread();
            builder.Update();
            var allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            var frame = watch.ElapsedMilliseconds - waited;
            Console.Error.WriteLine($"The welcome took {waited} ms. Its frame took {frame} ms and {allocated} bytes.");
            True(allocated < 50_000, "the frame allocates less than a byte for each structure");

            var world = builder.World;
            Equal((Outcome(joining), world.Tables.Structures.Count), ("ok", 50_000));
            True(!world.IsOpen(0, -20) && world.IsOpen(0, 5), "walls are closed, and the strip between them is open");
            Frames.Clients.Add(builder);
            await builder.SendAsync(Command.Place("floor", -100, 1));
            Equal(world.Tables.Structures.Count, 50_001);
        }

        /// <summary>
        /// A real client that the main loop does not update, and a count of the messages that wait for it.
        /// </summary>
        private static DriftlandsClient WatchedClient(string link, string name, out Func<int> unread)
        {
            IConnection? connection = null;
            unread = () => connection?.Available ?? 0;
            return new DriftlandsClient(
                link,
                Frames.OptionsOf(name),
                (url, hello) => connection = WebSocketConnection.Open(url, hello),
                () => TimeSpan.Zero);
        }
    }
}
