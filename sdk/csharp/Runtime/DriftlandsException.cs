#nullable enable

using System;

namespace Driftlands
{
    /// <summary>A refused command, or a connection that has ended. The message is for people.</summary>
    public sealed class DriftlandsException : Exception
    {
        internal DriftlandsException(string code, string message, Exception? cause = null) : base(message, cause) =>
            Code = code;

        /// <summary>One of <see cref="ErrorCodes"/>, or a code that a newer server has added.</summary>
        public string Code { get; }
    }

    /// <summary>The values of <see cref="DriftlandsException.Code"/>.</summary>
    public static class ErrorCodes
    {
        /// <summary>There was no connection, or it was lost. A command that was sent may have run.</summary>
        public const string Disconnected = "disconnected";

        /// <summary>The server restarted before it said that a result was durable.</summary>
        public const string Restarted = "restarted";

        /// <summary>There is no way to the goal of a walk.</summary>
        public const string NoRoute = "noRoute";

        // The refusals. A refused command has changed nothing.
        public const string BadCommand = "badCommand";
        public const string RateLimited = "rateLimited";
        public const string Downed = "downed";
        public const string NotFound = "notFound";
        public const string NotLearned = "notLearned";
        public const string NotDocked = "notDocked";
        public const string OutOfReach = "outOfReach";
        public const string CoolingDown = "coolingDown";
        public const string NodeSpent = "nodeSpent";
        public const string BagFull = "bagFull";
        public const string ContainerFull = "containerFull";
        public const string MissingItems = "missingItems";
        public const string NeedsStation = "needsStation";
        public const string NotUsable = "notUsable";
        public const string NotNeeded = "notNeeded";
        public const string NotBuildable = "notBuildable";
        public const string Occupied = "occupied";
        public const string NotEmpty = "notEmpty";
        public const string WorldFull = "worldFull";
        public const string Muted = "muted";
        public const string Denied = "denied";
        public const string ScriptFailed = "scriptFailed";

        // The reasons for which the server closes a connection.
        public const string Stopping = "Stopping";
        public const string CannotSave = "CannotSave";
        public const string Protocol = "Protocol";
        public const string NotInvited = "NotInvited";
        public const string ConfigVersion = "ConfigVersion";
        public const string Banned = "Banned";
        public const string Full = "Full";
        public const string Replaced = "Replaced";
        public const string TooSlow = "TooSlow";
        public const string Flooding = "Flooding";
        public const string Kicked = "Kicked";
        public const string NameTaken = "NameTaken";
    }
}
