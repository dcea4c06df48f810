#nullable enable

using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>
    /// Something that happened, for presentation only: the tables hold all of the state.
    /// By and Player are player keys, and Enemy is an actor id.
    /// </summary>
    public abstract class GameEvent
    {
        private protected JToken? Fields { get; private set; }

        /// <summary>Returns null for a type of event that this library does not know.</summary>
        internal static GameEvent? Read(JToken json)
        {
            GameEvent? known = json.Text("type") switch
            {
                "joined" => new JoinedEvent(),
                "left" => new LeftEvent(),
                "said" => new SaidEvent(),
                "told" => new ToldEvent(),
                "deposited" => new DepositedEvent(),
                "landDocked" => new LandDockedEvent(),
                "landLeaving" => new LandLeavingEvent(),
                "landDeparted" => new LandDepartedEvent(),
                "landDiscovered" => new LandDiscoveredEvent(),
                "harvested" => new HarvestedEvent(),
                "crafted" => new CraftedEvent(),
                "gearWornOut" => new GearWornOutEvent(),
                "placed" => new PlacedEvent(),
                "demolished" => new DemolishedEvent(),
                "hit" => new HitEvent(),
                "enemyDefeated" => new EnemyDefeatedEvent(),
                "looted" => new LootedEvent(),
                "hurt" => new HurtEvent(),
                "downed" => new DownedEvent(),
                "revived" => new RevivedEvent(),
                "used" => new UsedEvent(),
                _ => null,
            };
            if (known != null)
            {
                known.Fields = json;
            }
            return known;
        }
    }

    public sealed class JoinedEvent : GameEvent
    {
        public string By => Fields.Text("by");
    }

    public sealed class LeftEvent : GameEvent
    {
        public string By => Fields.Text("by");
    }

    /// <summary>By is null for the host or a countdown. Show the text as text, never as markup.</summary>
    public sealed class SaidEvent : GameEvent
    {
        public string? By => Fields.OptionalText("by");
        public string Text => Fields.Text("text");
    }

    /// <summary>A line for this player alone. Show it as text, never as markup.</summary>
    public sealed class ToldEvent : GameEvent
    {
        public string Text => Fields.Text("text");
    }

    /// <summary>A line from before this client joined. By and Name are null for the host.</summary>
    public sealed class ChatLine
    {
        internal ChatLine(JToken json)
        {
            T = json.Long("t");
            By = json.OptionalText("by");
            Name = json.OptionalText("name");
            Text = json.Text("text");
        }

        public long T { get; }
        public string? By { get; }
        public string? Name { get; }
        public string Text { get; }
    }

    /// <summary>A player has washed ashore at home.</summary>
    public sealed class DepositedEvent : GameEvent
    {
        public string Player => Fields.Text("player");
    }

    public sealed class LandDockedEvent : GameEvent
    {
        public string Docking => Fields.Text("docking");
        public string TemplateId => Fields.Text("templateId");
    }

    /// <summary>The land leaves when the tide's warning time has passed.</summary>
    public sealed class LandLeavingEvent : GameEvent
    {
        public string Docking => Fields.Text("docking");
        public string TemplateId => Fields.Text("templateId");
    }

    public sealed class LandDepartedEvent : GameEvent
    {
        public string Docking => Fields.Text("docking");
        public string TemplateId => Fields.Text("templateId");
    }

    public sealed class LandDiscoveredEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string Docking => Fields.Text("docking");
        public string TemplateId => Fields.Text("templateId");
    }

    public sealed class HarvestedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string Docking => Fields.Text("docking");
        public string NodeId => Fields.Text("nodeId");
        public string ItemId => Fields.Text("itemId");
        public long Count => Fields.Long("count");
    }

    public sealed class CraftedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string RecipeId => Fields.Text("recipeId");
        public string ItemId => Fields.Text("itemId");
        public long Count => Fields.Long("count");
    }

    public sealed class GearWornOutEvent : GameEvent
    {
        public string Player => Fields.Text("player");
        public string ItemId => Fields.Text("itemId");
    }

    public sealed class PlacedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string InstanceId => Fields.Text("instanceId");
        public string StructureId => Fields.Text("structureId");
    }

    public sealed class DemolishedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string InstanceId => Fields.Text("instanceId");
        public string StructureId => Fields.Text("structureId");
    }

    /// <summary>A player has hit an enemy.</summary>
    public sealed class HitEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public long Enemy => Fields.Long("enemy");
        public long Damage => Fields.Long("damage");
    }

    public sealed class EnemyDefeatedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public long Enemy => Fields.Long("enemy");
    }

    public sealed class LootedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string ItemId => Fields.Text("itemId");
        public long Count => Fields.Long("count");
    }

    /// <summary>An enemy has hit a player.</summary>
    public sealed class HurtEvent : GameEvent
    {
        public string Player => Fields.Text("player");
        public long Enemy => Fields.Long("enemy");
        public long Damage => Fields.Long("damage");
    }

    public sealed class DownedEvent : GameEvent
    {
        public string Player => Fields.Text("player");
    }

    public sealed class RevivedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string Player => Fields.Text("player");
    }

    public sealed class UsedEvent : GameEvent
    {
        public string By => Fields.Text("by");
        public string ItemId => Fields.Text("itemId");
    }
}
