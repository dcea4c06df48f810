#nullable enable

using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>An empty row. Its key names a recipe or a kind of land that the world knows.</summary>
    public sealed class KnownRow
    {
        internal KnownRow() { }
    }

    /// <summary>The hits that one node has taken during a docking.</summary>
    public sealed class HarvestRow
    {
        internal HarvestRow(JToken json) => Hits = json.Long("hits");

        public long Hits { get; }
    }

    /// <summary>Something that has been built at home. Its footprint is in tiles, after rotation.</summary>
    public sealed class StructureRow
    {
        internal StructureRow(JToken json)
        {
            StructureId = json.Text("structureId");
            X = json.Long("x");
            Y = json.Long("y");
            Rotation = json.Int("rotation");
            W = json.Long("w");
            H = json.Long("h");
            BuiltBy = json.Text("builtBy");
        }

        public string StructureId { get; }
        public long X { get; }
        public long Y { get; }
        public int Rotation { get; }
        public long W { get; }
        public long H { get; }
        public string BuiltBy { get; }
    }

    /// <summary>The state of one piece of gear, wherever it is held.</summary>
    public sealed class GearRow
    {
        internal GearRow(JToken json)
        {
            ItemId = json.Text("itemId");
            Durability = json.Long("durability");
            CraftedBy = json.Text("craftedBy");
        }

        public string ItemId { get; }
        public long Durability { get; }
        public string CraftedBy { get; }
    }

    /// <summary>Some items of one kind. A piece of gear is a stack of one, with an instance tag.</summary>
    public sealed class ItemStack
    {
        internal ItemStack(JToken json)
        {
            ItemId = json.Text("itemId");
            Count = json.Long("count");
            InstanceTag = json.OptionalText("instanceTag");
        }

        public string ItemId { get; }
        public long Count { get; }
        public string? InstanceTag { get; }
    }

    /// <summary>A player's bag and equipment.</summary>
    public sealed class CarryRow
    {
        internal CarryRow(JToken json)
        {
            Stacks = json.List("stacks", stack => new ItemStack(stack));
            Equipment = json.List("equipment", Json.AsText);
        }

        public IReadOnlyList<ItemStack> Stacks { get; }

        /// <summary>The instance tags of the weapon and the armor, or "" for an empty slot.</summary>
        public IReadOnlyList<string> Equipment { get; }
    }

    /// <summary>The contents of one container.</summary>
    public sealed class StorageRow
    {
        internal StorageRow(JToken json) => Stacks = json.List("stacks", stack => new ItemStack(stack));

        public IReadOnlyList<ItemStack> Stacks { get; }
    }

    /// <summary>A player's name, and their position as last saved.</summary>
    public sealed class PlayerRow
    {
        internal PlayerRow(JToken json)
        {
            Name = json.Text("name");
            X = json.Long("x");
            Y = json.Long("y");
            Docking = json.Text("docking");
        }

        public string Name { get; }
        public long X { get; }
        public long Y { get; }

        /// <summary>It is "" at home.</summary>
        public string Docking { get; }
    }

    /// <summary>A player's health and presence in this run.</summary>
    public sealed class SessionActorRow
    {
        internal SessionActorRow(JToken json)
        {
            ActorId = json.Long("actorId");
            Connected = json.Bool("connected");
            Hp = json.Int("hp");
            MaxHp = json.Int("maxHp");
            State = json.Text("state");
            BleedOutDrain = json.Long("bleedOutDrain");
            OnLand = json.Text("onLand");
        }

        public long ActorId { get; }
        public bool Connected { get; }
        public int Hp { get; }
        public int MaxHp { get; }

        /// <summary>"alive" or "downed".</summary>
        public string State { get; }
        public long BleedOutDrain { get; }

        /// <summary>A docking, or "" at home.</summary>
        public string OnLand { get; }
    }

    /// <summary>
    /// An actor's position and velocity as last sent. <see cref="World.Position"/> says where it is now.
    /// </summary>
    public sealed class MotionRow
    {
        internal MotionRow(JToken json)
        {
            X = json.Item(0).AsLong();
            Y = json.Item(1).AsLong();
            Vx = json.Item(2).AsLong();
            Vy = json.Item(3).AsLong();
        }

        public long X { get; }
        public long Y { get; }
        public long Vx { get; }
        public long Vy { get; }

        /// <summary>The drain at whose end the row was true.</summary>
        public long Drain { get; internal set; }
    }

    /// <summary>The land that is docked at one socket, with its map as placed at the pier.</summary>
    public sealed class LandRow : TileMap
    {
        internal LandRow(JToken json) : base(json)
        {
            Docking = json.Text("docking");
            TemplateId = json.Text("templateId");
            DepartsT = json.Long("departsT");
            Nodes = json.Map("nodes", node => new LandNode(node));
        }

        public string Docking { get; }
        public string TemplateId { get; }
        public long DepartsT { get; }

        /// <summary>By node id.</summary>
        public IReadOnlyDictionary<string, LandNode> Nodes { get; }
    }

    /// <summary>Something on a land that can be harvested. Its position is in units.</summary>
    public sealed class LandNode
    {
        internal LandNode(JToken json)
        {
            NodeType = json.Text("nodeType");
            X = json.Long("x");
            Y = json.Long("y");
        }

        public string NodeType { get; }
        public long X { get; }
        public long Y { get; }
    }

    /// <summary>The land that docks next at one socket.</summary>
    public sealed class UpcomingRow
    {
        internal UpcomingRow(JToken json)
        {
            Docking = json.Text("docking");
            TemplateId = json.Text("templateId");
            ArrivesT = json.Long("arrivesT");
        }

        public string Docking { get; }
        public string TemplateId { get; }
        public long ArrivesT { get; }
    }

    /// <summary>An enemy on a docked land.</summary>
    public sealed class EnemyRow
    {
        internal EnemyRow(JToken json)
        {
            EnemyType = json.Text("enemyType");
            Hp = json.Int("hp");
            MaxHp = json.Int("maxHp");
            Docking = json.Text("docking");
        }

        public string EnemyType { get; }
        public int Hp { get; }
        public int MaxHp { get; }
        public string Docking { get; }
    }

    /// <summary>A script's label or note. Show it as text, never as markup.</summary>
    public sealed class TextRow
    {
        internal TextRow(JToken json) => Text = json.Text("text");

        public string Text { get; }
    }

    /// <summary>A script's question to this player. Show it as text, never as markup.</summary>
    public sealed class DialogRow
    {
        internal DialogRow(JToken json)
        {
            Id = json.Text("id");
            Title = json.Text("title");
            Text = json.Text("text");
            Buttons = json.List("buttons", Json.AsText);
            Field = json.Field("field")?.AsText();
        }

        public string Id { get; }
        public string Title { get; }
        public string Text { get; }
        public IReadOnlyList<string> Buttons { get; }

        /// <summary>The caption of a line to type in. Null if the dialog has no such line.</summary>
        public string? Field { get; }
    }
}
