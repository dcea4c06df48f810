#nullable enable

using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>
    /// The game's data, with the server's packs merged in. Distances are in units, and times in drains.
    /// A cost or a loot maps item ids to counts.
    /// </summary>
    public sealed class Content
    {
        internal Content(JToken? json)
        {
            Rules = new Rules(json.Field("rules"));
            Home = new HomeMap(json.Field("home"));
            Items = json.Map("items", item => new ItemType(item));
            Nodes = json.Map("nodes", node => new NodeType(node));
            Recipes = json.Map("recipes", recipe => new Recipe(recipe));
            Structures = json.Map("structures", structure => new StructureType(structure));
            Interactive = json.List("interactive", Json.AsText);
            Enemies = json.Map("enemies", enemy => new EnemyType(enemy));
            Lands = json.Map("lands", land => new LandTemplate(land));
            Packs = json.List("packs", Json.AsText);
            Renamed = json.Map("renamed", Json.AsText);
            Tide = new TideSettings(json.Field("tide"));
        }

        public Rules Rules { get; }
        public HomeMap Home { get; }
        public IReadOnlyDictionary<string, ItemType> Items { get; }
        public IReadOnlyDictionary<string, NodeType> Nodes { get; }
        public IReadOnlyDictionary<string, Recipe> Recipes { get; }
        public IReadOnlyDictionary<string, StructureType> Structures { get; }
        public IReadOnlyDictionary<string, EnemyType> Enemies { get; }
        public IReadOnlyDictionary<string, LandTemplate> Lands { get; }
        public IReadOnlyList<string> Packs { get; }
        public TideSettings Tide { get; }

        /// <summary>The current ids of the structures that take <see cref="Command.Interact"/>.</summary>
        public IReadOnlyList<string> Interactive { get; }

        /// <summary>Maps old ids, which rows may still have, to current ids.</summary>
        public IReadOnlyDictionary<string, string> Renamed { get; }

        /// <summary>The current id for an id that a row has.</summary>
        public string CurrentId(string id) => Renamed.TryGetValue(id, out var current) ? current : id;

        /// <summary>Looks up an item by an old or a current id. Null if its pack has been removed.</summary>
        public ItemType? FindItem(string id) => Items.TryGetValue(CurrentId(id), out var item) ? item : null;

        /// <summary>Looks up a structure by an old or a current id. Null if its pack has been removed.</summary>
        public StructureType? FindStructure(string id) =>
            Structures.TryGetValue(CurrentId(id), out var structure) ? structure : null;
    }
}
