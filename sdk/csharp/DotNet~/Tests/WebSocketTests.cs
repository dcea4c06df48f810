using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using static Driftlands.Tests.Check;

namespace Driftlands.Tests
{
    /// <summary>The runtime's own WebSocket, against a mock server that does what the path of the link says.</summary>
    internal static class WebSocketTests
    {
        public static async Task EachCloseCodeIsRetriedOrNotAsTheProtocolSays()
        {
            var mock = await Host.Ask("mock");
            var page = await File.ReadAllTextAsync("docs/clients/protocol.md");
            var rows = Regex.Matches(page, @"^\| (\d{4})\b.*\| (Yes|No)[^|]*\|$", RegexOptions.Multiline)
                .Select(row => (Code: row.Groups[1].Value, Answer: row.Groups[2].Value))
                .Concat(new[] { (Code: "1011", Answer: "Yes"), (Code: "4321", Answer: "No") })
                .ToList();
            True(rows.Count >= 15, "the table was found");
            foreach (var (code, answer) in rows)
            {
                using var client = Frames.NewClient($"{mock}/close/{code}", Frames.OptionsOf("Ada"));
                _ = client.ConnectAsync();
                await Frames.Until(() => client.Status is ConnectionStatus.Reconnecting or ConnectionStatus.Closed);
                Equal((code, client.Status == ConnectionStatus.Reconnecting), (code, answer == "Yes"));
            }
        }

        public static async Task AnAddressThatIsNotAGameServerFailsTheJoin() =>
            await EndsAs(Frames.Join(await Host.Ask("mock") + "/nothing", "Ada"), ErrorCodes.Disconnected);

        public static async Task AGameThatStopsUpdatingHoldsABoundedQueue()
        {
            var url = Link.Parse(await Host.Ask("mock") + "/flood").WebSocketUrl;
            using var connection = WebSocketConnection.Open(url, "{}");
            await Host.Ask("await-hang-up");
            True(connection.Available <= 3001, $"{connection.Available} messages wait");
            Message? last = null;
            while (connection.Receive() is { } message)
            {
                last = message;
            }
            Equal(((Closed)last!).Code, Closed.Lost);
        }
    }
}
