using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Newtonsoft.Json.Linq;
using static Driftlands.Tests.Check;

namespace Driftlands.Tests
{
    /// <summary>
    /// Checks the library against the published vectors, and against the tables of the protocol's page.
    /// </summary>
    internal static class ContractTests
    {
        public static void MovementMatchesTheVectors()
        {
            var vectors = Load("movement-vectors.json");
            foreach (var vector in vectors["velocities"]!)
            {
                var direction = PointOf(vector["direction"]);
                var velocity = Movement.VelocityOf((int)direction.X, (int)direction.Y, vectors.Int("speed"));
                Equal(velocity, PointOf(vector["velocity"]));
            }
            foreach (var walk in vectors["walks"]!)
            {
                var closed = walk["closed"]!.Select(PointOf).ToHashSet();
                var at = PointOf(walk["from"]);
                for (var drain = 0; drain < walk.Int("drains"); drain++)
                {
                    at = Movement.Slide(at, PointOf(walk["velocity"]), (x, y) => !closed.Contains(new Point(x, y)));
                }
                Equal(at, PointOf(walk["to"]));
            }
        }

        public static void TheRecordedMessagesGiveTheRecordedTables()
        {
            var sequences = Load("message-vectors.json")["sequences"]!;
            True(sequences.Any(), "there are sequences");
            foreach (var sequence in sequences)
            {
                var server = new FakeServer();
                foreach (var step in sequence["steps"]!)
                {
                    foreach (var message in step["messages"]!)
                    {
                        server.Say(message.ToString());
                    }
                    Equal(server.Client.World.Drain, step.Long("drain"));
                    Reflect.Same(Reflect.TablesOf(server.Client.World), step["tables"]!, step.Text("name"));
                }
            }
        }

        public static void ADoorIsOpenOnlyWhileAScriptHasItOpen()
        {
            var server = new FakeServer();
            var isOpen = new List<bool>();
            foreach (var step in Load("message-vectors.json").SelectToken("sequences[?(@.name == 'scripts')].steps")!)
            {
                foreach (var message in step["messages"]!)
                {
                    server.Say(message.ToString());
                }
                isOpen.Add(server.Client.World.IsOpen(1, 0));
            }
            Sequence(isOpen, "False True False");
        }

        public static void TheTypedContentHoldsAllThatTheServerSends()
        {
            var sent = Load("message-vectors.json").SelectToken("sequences[?(@.name == 'scripts')].steps[0].messages[0].content")!;
            var typed = Reflect.ToJson(new Content(sent));

            // The server leaves out an optional number that is 0, and hidden if it is false.
            foreach (var zero in typed.SelectTokens("$..*").Where(t => t is JValue { Value: 0 or 0L }).ToList())
            {
                if (sent.SelectToken(zero.Path) == null)
                {
                    zero.Parent!.Remove();
                }
            }
            typed.SelectTokens("structures.*.hidden").Where(value => !(bool)value).ToList().ForEach(value => value.Parent!.Remove());
            // The library works IsFloor out, because the server sends floor only where the content sets it.
            var isFloor = typed.SelectTokens("structures.*.isFloor").ToList();
            Sequence(isFloor.Where(value => (bool)value).Select(value => value.Path),
                "structures.floor.isFloor structures['town.plate'].isFloor");
            sent.SelectToken("structures['town.plate'].floor")!.Parent!.Remove();
            isFloor.ForEach(value => value.Parent!.Remove());
            Reflect.Same(typed, sent, "content");
        }

        public static void EveryDocumentedEventHasATypeWithItsFields()
        {
            foreach (var (type, fields) in Documented("Events"))
            {
                var sent = new JObject(fields.Select((field, i) =>
                    new JProperty(field, field is "count" or "enemy" or "damage" ? i + 1L : (object)$"the {field}")));
                var typed = GameEvent.Read(new JObject(sent.Properties()) { ["type"] = type });
                Equal(Reflect.CamelCase(typed!.GetType().Name), type + "Event");
                Reflect.Same(Reflect.ToJson(typed), sent, type);
            }
        }

        public static void EveryDocumentedCommandHasAMethodThatSendsItsFields()
        {
            foreach (var (type, fields) in Documented("Commands"))
            {
                var method = typeof(Command).GetMethods().Single(method => Reflect.CamelCase(method.Name) == type);
                var arguments = method.GetParameters()
                    .Select((p, i) => p.ParameterType == typeof(string) ? $"the {p.Name}" : (object)(i + 1))
                    .ToArray();
                var want = new JObject(fields.Select((field, i) => new JProperty(field, arguments[i])))
                {
                    ["type"] = type,
                    ["seq"] = 9,
                };
                Reflect.Same(JObject.Parse(((Command)method.Invoke(null, arguments)!).ToJson(9)), want, type);
            }
        }

        public static void EveryCodeOfTheServerHasAConstant()
        {
            var constants = typeof(ErrorCodes).GetFields().Select(field => field.GetValue(null)).ToHashSet();
            var source = File.ReadAllText("internal/protocol/codes.go");
            var codes = Regex.Matches(source, @"(?:Refusal = |Close\{Code: \d+, Reason: )""(\w+)").Select(match => match.Groups[1].Value);
            True(codes.Count() > 30, "the codes were found");
            Sequence(codes.Where(code => !constants.Contains(code)), "");
        }

        /// <summary>The name in each row of a section's table, and the quoted words in the next cell.</summary>
        private static List<(string Name, string[] Fields)> Documented(string section)
        {
            var text = File.ReadAllText("docs/clients/protocol.md").Split($"\n## {section}\n")[1].Split("\n## ")[0];
            var rows = Regex.Matches(text, @"^\| `(\w+)` \|([^|]*)\|", RegexOptions.Multiline)
                .Select(row => (row.Groups[1].Value, row.Groups[2].Value.Split('`').Where((_, i) => i % 2 == 1).ToArray()))
                .ToList();
            True(rows.Count >= 15, $"the table of {section} was found");
            return rows;
        }

        private static JObject Load(string name) => JObject.Parse(File.ReadAllText(Path.Combine("docs", name)));

        private static Point PointOf(JToken? pair) => new((double)pair![0]!, (double)pair[1]!);
    }
}
