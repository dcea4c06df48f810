#nullable enable

using System.Collections.Generic;

namespace Driftlands
{
    /// <summary>The mirror of the server's tables. Rows are immutable: a change puts a new row under the key.</summary>
    public sealed class Tables
    {
        internal Tables(RowSets rows) => Rows = rows;

        /// <summary>By land id.</summary>
        public IReadOnlyDictionary<string, KnownRow> KnownLandTemplates => Rows.Of(Schema.KnownLandTemplates);

        /// <summary>By recipe id.</summary>
        public IReadOnlyDictionary<string, KnownRow> KnownRecipes => Rows.Of(Schema.KnownRecipes);

        /// <summary>By docking, a colon and node id.</summary>
        public IReadOnlyDictionary<string, HarvestRow> HarvestDiffs => Rows.Of(Schema.HarvestDiffs);

        /// <summary>By instance id.</summary>
        public IReadOnlyDictionary<string, StructureRow> Structures => Rows.Of(Schema.Structures);

        /// <summary>By instance tag.</summary>
        public IReadOnlyDictionary<string, GearRow> InstanceMetadata => Rows.Of(Schema.InstanceMetadata);

        /// <summary>By player key. Only your own row is here.</summary>
        public IReadOnlyDictionary<string, CarryRow> Carries => Rows.Of(Schema.Carries);

        /// <summary>By container, which is "s" and the structure's instance id.</summary>
        public IReadOnlyDictionary<string, StorageRow> SharedStorage => Rows.Of(Schema.SharedStorage);

        /// <summary>By player key.</summary>
        public IReadOnlyDictionary<string, PlayerRow> Players => Rows.Of(Schema.Players);

        /// <summary>By player key, connected or not.</summary>
        public IReadOnlyDictionary<string, SessionActorRow> SessionActors => Rows.Of(Schema.SessionActors);

        /// <summary>By the actor id of a connected player or an enemy.</summary>
        public IReadOnlyDictionary<long, MotionRow> Motion => Rows.Of(Schema.Motion);

        /// <summary>By socket, while a land is docked there.</summary>
        public IReadOnlyDictionary<long, LandRow> Lands => Rows.Of(Schema.Lands);

        /// <summary>By socket.</summary>
        public IReadOnlyDictionary<long, UpcomingRow> Upcoming => Rows.Of(Schema.Upcoming);

        /// <summary>By actor id.</summary>
        public IReadOnlyDictionary<long, EnemyRow> Enemies => Rows.Of(Schema.Enemies);

        /// <summary>By the instance id of a structure.</summary>
        public IReadOnlyDictionary<string, TextRow> Labels => Rows.Of(Schema.Labels);

        /// <summary>By player key. Only your own row is here.</summary>
        public IReadOnlyDictionary<string, TextRow> Notes => Rows.Of(Schema.Notes);

        /// <summary>By player key. Only your own row is here.</summary>
        public IReadOnlyDictionary<string, DialogRow> Dialogs => Rows.Of(Schema.Dialogs);

        internal RowSets Rows { get; }
    }
}
