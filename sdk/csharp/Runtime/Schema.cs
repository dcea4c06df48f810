#nullable enable

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>The tables that this library knows.</summary>
    internal static class Schema
    {
        public static readonly TableType<string, KnownRow> KnownLandTemplates =
            new("knownLandTemplates", isSaved: true, Text, _ => new KnownRow());
        public static readonly TableType<string, KnownRow> KnownRecipes =
            new("knownRecipes", isSaved: true, Text, _ => new KnownRow());
        public static readonly TableType<string, HarvestRow> HarvestDiffs =
            new("harvestDiffs", isSaved: true, Text, row => new HarvestRow(row));
        public static readonly TableType<string, StructureRow> Structures =
            new("structures", isSaved: true, Text, row => new StructureRow(row));
        public static readonly TableType<string, GearRow> InstanceMetadata =
            new("instanceMetadata", isSaved: true, Text, row => new GearRow(row));
        public static readonly TableType<string, CarryRow> Carries =
            new("carries", isSaved: true, Text, row => new CarryRow(row));
        public static readonly TableType<string, StorageRow> SharedStorage =
            new("sharedStorage", isSaved: true, Text, row => new StorageRow(row));
        public static readonly TableType<string, PlayerRow> Players =
            new("players", isSaved: true, Text, row => new PlayerRow(row));
        public static readonly TableType<string, SessionActorRow> SessionActors =
            new("sessionActors", isSaved: false, Text, row => new SessionActorRow(row));
        public static readonly TableType<long, MotionRow> Motion =
            new("motion", isSaved: false, Number, row => new MotionRow(row));
        public static readonly TableType<long, LandRow> Lands =
            new("lands", isSaved: false, Number, row => new LandRow(row));
        public static readonly TableType<long, UpcomingRow> Upcoming =
            new("upcoming", isSaved: false, Number, row => new UpcomingRow(row));
        public static readonly TableType<long, EnemyRow> Enemies =
            new("enemies", isSaved: false, Number, row => new EnemyRow(row));
        public static readonly TableType<string, TextRow> Labels =
            new("labels", isSaved: true, Text, row => new TextRow(row));
        public static readonly TableType<string, TextRow> Notes =
            new("notes", isSaved: true, Text, row => new TextRow(row));
        public static readonly TableType<string, DialogRow> Dialogs =
            new("dialogs", isSaved: true, Text, row => new DialogRow(row));

        public static readonly TableType[] All =
        {
            KnownLandTemplates, KnownRecipes, HarvestDiffs, Structures, InstanceMetadata, Carries, SharedStorage,
            Players, SessionActors, Motion, Lands, Upcoming, Enemies, Labels, Notes, Dialogs,
        };

        private static string Text(string key) => key;

        private static long Number(string key) => long.Parse(key, CultureInfo.InvariantCulture);
    }

    /// <summary>How to read one table.</summary>
    internal abstract class TableType
    {
        protected TableType(string name, bool isSaved)
        {
            Name = name;
            IsSaved = isSaved;
        }

        public string Name { get; }
        public bool IsSaved { get; }

        public abstract IDictionary NewRows();

        /// <summary>Reads one row at a time, so that a large table never exists as a tree of tokens.</summary>
        public abstract IDictionary ReadRows(JsonReader reader);
    }

    internal sealed class TableType<TKey, TRow> : TableType where TKey : notnull where TRow : class
    {
        private readonly Func<string, TKey> readKey;
        private readonly Func<JToken, TRow> readRow;

        public TableType(string name, bool isSaved, Func<string, TKey> readKey, Func<JToken, TRow> readRow)
            : base(name, isSaved)
        {
            this.readKey = readKey;
            this.readRow = readRow;
        }

        public IReadOnlyDictionary<TKey, TRow> Empty { get; } = new Dictionary<TKey, TRow>();

        public override IDictionary NewRows() => new Dictionary<TKey, TRow>();

        public override IDictionary ReadRows(JsonReader reader)
        {
            var rows = new Dictionary<TKey, TRow?>();
            foreach (var key in reader.Members())
            {
                rows[readKey(key)] = reader.TokenType == JsonToken.Null ? null : readRow(JToken.ReadFrom(reader));
            }
            return rows;
        }
    }
}
