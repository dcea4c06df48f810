#nullable enable

using System.IO;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Driftlands
{
    /// <summary>Turns the server's text into messages. It runs on the network's thread.</summary>
    internal static class MessageReader
    {
        /// <summary>Returns null for a type of message that this library does not know.</summary>
        public static Message? Read(Stream text)
        {
            // The type may come after the fields whose meaning depends on it, so it gets a pass of its own.
            var type = ReadType(text);
            if (type is not ("welcome" or "tick" or "closing"))
            {
                return null;
            }
            using var reader = Open(text);
            var fields = new JObject();
            var rows = new RowSets();
            foreach (var name in reader.Members())
            {
                if (type == "tick" && name == "changes")
                {
                    rows.Read(reader);
                }
                else
                {
                    fields[name] = type == "welcome" && name == "snapshot"
                        ? ReadSnapshot(reader, rows)
                        : JToken.ReadFrom(reader);
                }
            }
            return type switch
            {
                "welcome" => new Welcome(fields, rows),
                "tick" => new Tick(fields, rows),
                _ => new Closing(fields),
            };
        }

        private static string? ReadType(Stream text)
        {
            using var reader = Open(text);
            foreach (var name in reader.Members())
            {
                if (name == "type")
                {
                    return reader.Value as string;
                }
                reader.Skip();
            }
            return null;
        }

        /// <summary>Reads the snapshot's tables into rows, and returns its other fields.</summary>
        private static JObject ReadSnapshot(JsonReader reader, RowSets rows)
        {
            var fields = new JObject();
            foreach (var name in reader.Members())
            {
                if (name == "tables")
                {
                    rows.Read(reader);
                }
                else
                {
                    fields[name] = JToken.ReadFrom(reader);
                }
            }
            return fields;
        }

        private static JsonTextReader Open(Stream text)
        {
            text.Position = 0;
            var reader = new JsonTextReader(new StreamReader(text, Encoding.UTF8, false, 256, leaveOpen: true))
            {
                // Otherwise a name or a line of chat that looks like a date would become one.
                DateParseHandling = DateParseHandling.None,
            };
            reader.Read();
            return reader;
        }
    }
}
