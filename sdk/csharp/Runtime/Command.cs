#nullable enable

using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>Something that a player asks the server to do. A command can be sent any number of times.</summary>
    public sealed class Command
    {
        private readonly JObject fields;

        private Command(string type, JObject fields)
        {
            this.fields = fields;
            fields["type"] = type;
        }

        /// <summary>
        /// Walks in a direction, each part from -100 to 100. It lapses after 100 drains, and 0, 0 stops.
        /// </summary>
        public static Command Move(int dx, int dy) => new("move", new() { ["dx"] = dx, ["dy"] = dy });

        public static Command Say(string text) => new("say", new() { ["text"] = text });

        /// <summary>Hits a node once.</summary>
        public static Command Harvest(string docking, string nodeId) =>
            new("harvest", new() { ["docking"] = docking, ["nodeId"] = nodeId });

        /// <summary>Gear is made one at a time, and the result has its instance tag.</summary>
        public static Command Craft(string recipeId, int count = 1) =>
            new("craft", new() { ["recipeId"] = recipeId, ["count"] = count });

        public static Command Repair(string instanceTag) => new("repair", new() { ["instanceTag"] = instanceTag });

        public static Command Equip(string instanceTag) => new("equip", new() { ["instanceTag"] = instanceTag });

        public static Command Unequip(string instanceTag) => new("unequip", new() { ["instanceTag"] = instanceTag });

        /// <summary>Moves items from the bag to a container. Gear needs its tag, and a count of 1.</summary>
        public static Command Store(string container, string itemId, long count, string? instanceTag = null) =>
            new("store", Transfer(container, itemId, count, instanceTag));

        /// <summary>Moves items from a container to the bag.</summary>
        public static Command Take(string container, string itemId, long count, string? instanceTag = null) =>
            new("take", Transfer(container, itemId, count, instanceTag));

        /// <summary>Destroys items in the bag.</summary>
        public static Command Discard(string itemId, long count, string? instanceTag = null) =>
            new("discard", Selection(itemId, count, instanceTag));

        /// <summary>Builds with the top-left corner on a tile. The result has the instance id.</summary>
        public static Command Place(string structureId, long x, long y, int rotation = 0) =>
            new("place", new() { ["structureId"] = structureId, ["x"] = x, ["y"] = y, ["rotation"] = rotation });

        public static Command Demolish(string instanceId) => new("demolish", new() { ["instanceId"] = instanceId });

        /// <summary>Hits the enemy with this actor id.</summary>
        public static Command Attack(long target) => new("attack", new() { ["target"] = target });

        /// <summary>Helps up the player with this key.</summary>
        public static Command Revive(string player) => new("revive", new() { ["player"] = player });

        /// <summary>Eats or applies one item.</summary>
        public static Command Use(string itemId) => new("use", new() { ["itemId"] = itemId });

        /// <summary>Uses a structure that a script handles.</summary>
        public static Command Interact(string instanceId) => new("interact", new() { ["instanceId"] = instanceId });

        /// <summary>Answers the dialog with this id. The button is an index, or -1 to close the dialog.</summary>
        public static Command Answer(string dialog, int button, string text = "") =>
            new("answer", new() { ["dialog"] = dialog, ["button"] = button, ["text"] = text });

        internal string ToJson(long seq)
        {
            var message = (JObject)fields.DeepClone();
            message["seq"] = seq;
            return message.ToString(Formatting.None);
        }

        private static JObject Selection(string itemId, long count, string? instanceTag)
        {
            var selection = new JObject { ["itemId"] = itemId, ["count"] = count };
            if (instanceTag != null)
            {
                selection["instanceTag"] = instanceTag;
            }
            return selection;
        }

        private static JObject Transfer(string container, string itemId, long count, string? instanceTag)
        {
            var transfer = Selection(itemId, count, instanceTag);
            transfer["container"] = container;
            return transfer;
        }
    }

    /// <summary>A command that the server has run.</summary>
    public sealed class CommandResult
    {
        internal CommandResult(string runId, long drain, JToken? json)
        {
            RunId = runId;
            Drain = drain;
            InstanceId = json.OptionalText("instanceId");
            InstanceTag = json.OptionalText("instanceTag");
        }

        public string RunId { get; }

        /// <summary>The drain that ran the command.</summary>
        public long Drain { get; }

        /// <summary>The structure that was placed.</summary>
        public string? InstanceId { get; }

        /// <summary>The piece of gear that was crafted.</summary>
        public string? InstanceTag { get; }
    }
}
