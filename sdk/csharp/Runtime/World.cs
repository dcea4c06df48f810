#nullable enable

using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>
    /// One client's view of the world: the last welcome, with every later tick applied.
    /// It is empty until the first welcome, and keeps its last state while the client reconnects.
    /// </summary>
    public sealed class World
    {
        private Welcome welcome;
        private Progress progress;

        internal World()
        {
            welcome = new Welcome(new JObject(), new RowSets());
            progress = welcome;
        }

        /// <summary>Each welcome replaces this object and its dictionaries, so do not keep them.</summary>
        public Tables Tables => welcome.Tables;

        /// <summary>Each welcome replaces this object.</summary>
        public Content Content => welcome.Content;

        /// <summary>The last lines of chat before the welcome, oldest first. Later ones come as events.</summary>
        public IReadOnlyList<ChatLine> EarlierChat => welcome.Chat;

        public string Name => welcome.WorldName;

        /// <summary>This player's key in the tables.</summary>
        public string You => welcome.You;

        /// <summary>Changes when the server restarts, reloads or restores.</summary>
        public string RunId => welcome.RunId;

        /// <summary>Whether this run began with a live restore.</summary>
        public bool Restored => welcome.Restored;

        /// <summary>Drains in a second.</summary>
        public int TickRate => welcome.TickRate;

        /// <summary>The drain of the last tick.</summary>
        public long Drain => progress.Drain;

        /// <summary>The last drain that the server has saved.</summary>
        public long Durable => progress.Durable;

        /// <summary>The last drain in which this client saw a saved row change.</summary>
        public long Changed { get; private set; }

        /// <summary>The tide's clock, in Unix seconds.</summary>
        public long T => progress.T;

        public bool SaveFailing => progress.SaveFailing;

        /// <summary>This player's health and actor id. Null before the first welcome.</summary>
        public SessionActorRow? Me => Tables.SessionActors.TryGetValue(You, out var row) ? row : null;

        /// <summary>Where an actor is, extrapolated from its motion row. Null if it has no such row.</summary>
        /// <param name="actorId">By default, this player.</param>
        /// <param name="drain">May have a fraction. By default, the drain of the last tick.</param>
        public Point? Position(long? actorId = null, double? drain = null)
        {
            if ((actorId ?? Me?.ActorId) is not long id || !Tables.Motion.TryGetValue(id, out var row))
            {
                return null;
            }
            return new Point(row.X, row.Y) + new Point(row.Vx, row.Vy) * ((drain ?? Drain) - row.Drain);
        }

        /// <summary>How many of an item this player's bag holds, under its current id or an old one.</summary>
        public long Count(string itemId)
        {
            if (!Tables.Carries.TryGetValue(You, out var carry))
            {
                return 0;
            }
            var wanted = Content.CurrentId(itemId);
            return carry.Stacks.Where(stack => Content.CurrentId(stack.ItemId) == wanted).Sum(stack => stack.Count);
        }

        /// <summary>Whether a player can stand on a tile.</summary>
        public bool IsOpen(long x, long y)
        {
            if (Content.Home.TileAt(x, y) != TileMap.Water)
            {
                var isShore = x == 0 && y == 0; // players wash ashore here, so nothing blocks it
                return isShore || !welcome.SolidTiles.Contains(x, y);
            }
            foreach (var land in Tables.Lands.Values)
            {
                if (land.TileAt(x, y) != TileMap.Water)
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>Waypoints around water and walls, to within reach of a goal. Empty if there is no route.</summary>
        public IReadOnlyList<Point> Route(Point from, Point goal, double reach = 0) =>
            RouteFinder.Find(from, goal, reach, IsOpen);

        internal void Apply(Welcome next)
        {
            welcome = next;
            progress = next;
            Changed = next.Drain;
        }

        internal void Apply(Tick tick)
        {
            foreach (var (id, after) in tick.Changes.Structures)
            {
                Tables.Structures.TryGetValue(id, out var before);
                welcome.SolidTiles.Replace(before, after);
            }
            Tables.Rows.Apply(tick.Changes.Rows);
            progress = tick;
            if (tick.Changes.Rows.HasSavedRows)
            {
                Changed = tick.Drain;
            }
        }
    }
}
