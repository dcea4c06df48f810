#nullable enable

using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>A hint for drawing. The shape and the color are the fall-back for the image.</summary>
    public sealed class Look
    {
        internal Look(JToken? json)
        {
            Shape = json.Text("shape");
            Color = json.Text("color");
            Image = json.OptionalText("image");
        }

        public string Shape { get; }

        /// <summary>Written as #rrggbb.</summary>
        public string Color { get; }

        /// <summary>The path of a PNG, relative to <see cref="DriftlandsClient.Url"/>. Null if there is none.</summary>
        public string? Image { get; }
    }

    /// <summary>The numbers that apply to the whole game.</summary>
    public sealed class Rules
    {
        internal Rules(JToken? json)
        {
            ConfigVersion = json.Long("configVersion");
            StartingLands = json.List("startingLands", Json.AsText);
            StartingRecipes = json.List("startingRecipes", Json.AsText);
            BagStacks = json.Int("bagStacks");
            MaxHp = json.Int("maxHp");
            WalkSpeed = json.Int("walkSpeed");
            NearReach = json.Int("nearReach");
            FarReach = json.Int("farReach");
            HarvestDrains = json.Int("harvestDrains");
            AttackDrains = json.Int("attackDrains");
            UseDrains = json.Int("useDrains");
            FistDamage = json.Int("fistDamage");
            EnemyReach = json.Int("enemyReach");
            BleedOutDrains = json.Int("bleedOutDrains");
            ReviveHp = json.Int("reviveHp");
        }

        public long ConfigVersion { get; }
        public IReadOnlyList<string> StartingLands { get; }
        public IReadOnlyList<string> StartingRecipes { get; }
        public int BagStacks { get; }
        public int MaxHp { get; }
        public int WalkSpeed { get; }
        public int NearReach { get; }
        public int FarReach { get; }
        public int HarvestDrains { get; }
        public int AttackDrains { get; }
        public int UseDrains { get; }
        public int FistDamage { get; }
        public int EnemyReach { get; }
        public int BleedOutDrains { get; }
        public int ReviveHp { get; }
    }

    /// <summary>The island that stays.</summary>
    public sealed class HomeMap : TileMap
    {
        internal HomeMap(JToken? json) : base(json) => Piers = json.List("piers", pier => new Pier(pier));

        /// <summary>By socket.</summary>
        public IReadOnlyList<Pier> Piers { get; }
    }

    /// <summary>The tile at which a land docks, and its clockwise quarter turns.</summary>
    public sealed class Pier
    {
        internal Pier(JToken? json)
        {
            X = json.Int("x");
            Y = json.Int("y");
            Rotation = json.Int("rotation");
        }

        public int X { get; }
        public int Y { get; }
        public int Rotation { get; }
    }

    /// <summary>Anything that a bag can hold.</summary>
    public sealed class ItemType
    {
        internal ItemType(JToken? json)
        {
            Name = json.Text("name");
            Look = new Look(json.Field("look"));
            Description = json.OptionalText("description");
            MaxStack = json.Int("maxStack");
            Heals = json.Int("heals");
            Gear = json.Field("gear") is JObject gear ? new GearType(gear) : null;
        }

        public string Name { get; }
        public Look Look { get; }
        public string? Description { get; }
        public int MaxStack { get; }
        public int Heals { get; }
        public GearType? Gear { get; }
    }

    /// <summary>What makes an item equippable. The slot is "weapon" or "armor".</summary>
    public sealed class GearType
    {
        internal GearType(JToken? json)
        {
            Slot = json.Text("slot");
            Durability = json.Int("durability");
            Repair = json.Map("repair", count => (int)count.AsLong());
            Tool = json.OptionalText("tool");
            ToolBonus = json.Int("toolBonus");
            Damage = json.Int("damage");
            Armor = json.Int("armor");
        }

        public string Slot { get; }
        public int Durability { get; }
        public IReadOnlyDictionary<string, int> Repair { get; }
        public string? Tool { get; }
        public int ToolBonus { get; }
        public int Damage { get; }
        public int Armor { get; }
    }

    /// <summary>A resource on a land. Each hit yields some of its item.</summary>
    public sealed class NodeType
    {
        internal NodeType(JToken? json)
        {
            Name = json.Text("name");
            Look = new Look(json.Field("look"));
            Item = json.Text("item");
            Yield = json.Int("yield");
            Hits = json.Int("hits");
            Tool = json.OptionalText("tool");
        }

        public string Name { get; }
        public Look Look { get; }
        public string Item { get; }
        public int Yield { get; }
        public int Hits { get; }
        public string? Tool { get; }
    }

    /// <summary>Turns items into an item.</summary>
    public sealed class Recipe
    {
        internal Recipe(JToken? json)
        {
            Tier = json.Int("tier");
            Cost = json.Map("cost", count => (int)count.AsLong());
            Item = json.Text("item");
            Count = json.Int("count");
            Station = json.OptionalText("station");
        }

        public int Tier { get; }
        public IReadOnlyDictionary<string, int> Cost { get; }
        public string Item { get; }
        public int Count { get; }

        /// <summary>A structure that must be in reach.</summary>
        public string? Station { get; }
    }

    /// <summary>Something to build at home.</summary>
    public sealed class StructureType
    {
        internal StructureType(JToken? json)
        {
            Name = json.Text("name");
            Look = new Look(json.Field("look"));
            W = json.Int("w");
            H = json.Int("h");
            Solid = json.Bool("solid");
            Cost = json.Map("cost", count => (int)count.AsLong());
            Stacks = json.Int("stacks");
            Hidden = json.Bool("hidden");
            Description = json.OptionalText("description");
            Verb = json.OptionalText("verb");
            Outline = json.Int("outline");
            IsFloor = json.Field("floor") == null
                ? Look.Shape == "floor" && !Solid && Stacks == 0
                : json.Bool("floor");
        }

        public string Name { get; }
        public Look Look { get; }
        public int W { get; }
        public int H { get; }
        public bool Solid { get; }
        public IReadOnlyDictionary<string, int> Cost { get; }

        /// <summary>How many stacks it holds. It is 0 unless the structure is a container.</summary>
        public int Stacks { get; }

        /// <summary>Whether other structures can stand on it.</summary>
        public bool IsFloor { get; }

        /// <summary>Whether only a script can make it. Leave it out of a build menu.</summary>
        public bool Hidden { get; }

        public string? Description { get; }

        /// <summary>The caption of the button that uses it.</summary>
        public string? Verb { get; }

        /// <summary>How many tiles around it to mark with a border, or 0.</summary>
        public int Outline { get; }
    }

    /// <summary>A kind of creature that lives on lands.</summary>
    public sealed class EnemyType
    {
        internal EnemyType(JToken? json)
        {
            Name = json.Text("name");
            Look = new Look(json.Field("look"));
            Hp = json.Int("hp");
            Damage = json.Int("damage");
            Speed = json.Int("speed");
            Sight = json.Int("sight");
            AttackDrains = json.Int("attackDrains");
            Loot = json.Map("loot", count => (int)count.AsLong());
            Recovery = json.Int("recovery");
            Scale = json.Int("scale");
        }

        public string Name { get; }
        public Look Look { get; }
        public int Hp { get; }
        public int Damage { get; }
        public int Speed { get; }
        public int Sight { get; }
        public int AttackDrains { get; }
        public IReadOnlyDictionary<string, int> Loot { get; }

        /// <summary>The health that it gets back each second, once it has struck nobody for 3 seconds.</summary>
        public int Recovery { get; }

        /// <summary>How many times the usual size to draw its image, or 0 for the usual size.</summary>
        public int Scale { get; }
    }

    /// <summary>A kind of land. Nodes and Enemies map the letters in its tiles to ids.</summary>
    public sealed class LandTemplate
    {
        internal LandTemplate(JToken? json)
        {
            Name = json.Text("name");
            Look = new Look(json.Field("look"));
            Weight = json.Int("weight");
            Unlocks = json.List("unlocks", Json.AsText);
            Nodes = json.Map("nodes", Json.AsText);
            Enemies = json.Map("enemies", Json.AsText);
            Tiles = json.List("tiles", Json.AsText);
        }

        public string Name { get; }
        public Look Look { get; }
        public int Weight { get; }
        public IReadOnlyList<string> Unlocks { get; }
        public IReadOnlyDictionary<string, string> Nodes { get; }
        public IReadOnlyDictionary<string, string> Enemies { get; }
        public IReadOnlyList<string> Tiles { get; }
    }

    /// <summary>The schedule on which lands dock.</summary>
    public sealed class TideSettings
    {
        internal TideSettings(JToken? json)
        {
            SocketCount = json.Int("socketCount");
            CycleSecs = json.Long("cycleSecs");
            DockedSecs = json.Long("dockedSecs");
            WarningSecs = json.Long("warningSecs");
        }

        public int SocketCount { get; }
        public long CycleSecs { get; }
        public long DockedSecs { get; }
        public long WarningSecs { get; }
    }
}
