#nullable enable

using System.Collections.Generic;

namespace Driftlands
{
    /// <summary>The rows that one tick changed, keyed as in <see cref="Tables"/>. A null row was deleted.</summary>
    public sealed class Changes
    {
        internal Changes(RowSets rows) => Rows = rows;

        public IReadOnlyDictionary<string, KnownRow?> KnownLandTemplates => Rows.Of(Schema.KnownLandTemplates)!;
        public IReadOnlyDictionary<string, KnownRow?> KnownRecipes => Rows.Of(Schema.KnownRecipes)!;
        public IReadOnlyDictionary<string, HarvestRow?> HarvestDiffs => Rows.Of(Schema.HarvestDiffs)!;
        public IReadOnlyDictionary<string, StructureRow?> Structures => Rows.Of(Schema.Structures)!;
        public IReadOnlyDictionary<string, GearRow?> InstanceMetadata => Rows.Of(Schema.InstanceMetadata)!;
        public IReadOnlyDictionary<string, CarryRow?> Carries => Rows.Of(Schema.Carries)!;
        public IReadOnlyDictionary<string, StorageRow?> SharedStorage => Rows.Of(Schema.SharedStorage)!;
        public IReadOnlyDictionary<string, PlayerRow?> Players => Rows.Of(Schema.Players)!;
        public IReadOnlyDictionary<string, SessionActorRow?> SessionActors => Rows.Of(Schema.SessionActors)!;
        public IReadOnlyDictionary<long, MotionRow?> Motion => Rows.Of(Schema.Motion)!;
        public IReadOnlyDictionary<long, LandRow?> Lands => Rows.Of(Schema.Lands)!;
        public IReadOnlyDictionary<long, UpcomingRow?> Upcoming => Rows.Of(Schema.Upcoming)!;
        public IReadOnlyDictionary<long, EnemyRow?> Enemies => Rows.Of(Schema.Enemies)!;
        public IReadOnlyDictionary<string, TextRow?> Labels => Rows.Of(Schema.Labels)!;
        public IReadOnlyDictionary<string, TextRow?> Notes => Rows.Of(Schema.Notes)!;
        public IReadOnlyDictionary<string, DialogRow?> Dialogs => Rows.Of(Schema.Dialogs)!;

        internal RowSets Rows { get; }
    }
}
