#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>
    /// What a connection hands to the game's thread. The network's thread does not touch it afterwards.
    /// </summary>
    internal abstract class Message
    {
    }

    /// <summary>The WebSocket is open, and the hello is on its way.</summary>
    internal sealed class Opened : Message
    {
    }

    /// <summary>What the server says of the close that follows.</summary>
    internal sealed class Closing : Message
    {
        public Closing(JObject json) => Text = json.Text("message");

        public string Text { get; }
    }

    /// <summary>The last message of a connection.</summary>
    internal sealed class Closed : Message
    {
        /// <summary>The code for a connection that ended without a close frame.</summary>
        public const int Lost = 1006;

        public const int ProtocolError = 1002;

        public Closed(int code, string reason = "", Exception? cause = null)
        {
            Code = code;
            Reason = reason;
            Cause = cause;
        }

        public int Code { get; }
        public string Reason { get; }
        public Exception? Cause { get; }
    }

    /// <summary>The part that a welcome and a tick have in common.</summary>
    internal abstract class Progress : Message
    {
        protected Progress(JObject json, RowSets rows)
        {
            Drain = json.Long("drain");
            Durable = json.Long("durable");
            T = json.Long("t");
            SaveFailing = json.Bool("saveFailing");
            foreach (var row in rows.Of(Schema.Motion).Values.Where(row => row != null))
            {
                row.Drain = Drain;
            }
        }

        public long Drain { get; }
        public long Durable { get; }
        public long T { get; }
        public bool SaveFailing { get; }
    }

    /// <summary>A world that is ready to use, so that the game's thread has no work to do for each row.</summary>
    internal sealed class Welcome : Progress
    {
        public Welcome(JObject json, RowSets rows) : base(json, rows)
        {
            RunId = json.Text("runId");
            ConnectionId = json.Text("connectionId");
            You = json.Text("you");
            WorldName = json.Field("snapshot").Text("worldName");
            Restored = json.Bool("restored");
            TickRate = json.Int("tickRate");
            Content = new Content(json.Field("content"));
            Chat = json.List("chat", line => new ChatLine(line));
            Tables = new Tables(rows);
            SolidTiles = new SolidTiles(Content, Tables.Structures.Values);
        }

        public string RunId { get; }
        public string ConnectionId { get; }
        public string You { get; }
        public string WorldName { get; }
        public bool Restored { get; }
        public int TickRate { get; }
        public Content Content { get; }
        public IReadOnlyList<ChatLine> Chat { get; }
        public Tables Tables { get; }
        public SolidTiles SolidTiles { get; }
    }

    internal sealed class Tick : Progress
    {
        public Tick(JObject json, RowSets rows) : base(json, rows)
        {
            Changes = new Changes(rows);
            Events = json.List("events", GameEvent.Read).OfType<GameEvent>().ToArray();
            Results = json.List("results", result => result);
        }

        public Changes Changes { get; }
        public IReadOnlyList<GameEvent> Events { get; }
        public IReadOnlyList<JToken> Results { get; }
    }
}
