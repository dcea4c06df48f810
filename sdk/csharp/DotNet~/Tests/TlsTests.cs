using System;
using System.Linq;
using System.Net;
using System.Threading.Tasks;
using static Driftlands.Tests.Check;

namespace Driftlands.Tests
{
    /// <summary>The client against the real server, by a link with https and an IP address.</summary>
    internal static class TlsTests
    {
        public static async Task ACertificateThatTheServerHasOrderedLetsAPlayerJoinAndRejoin()
        {
            var ada = await Frames.Join(await Host.Ask("serve https"), "Ada");
            await ada.SendAsync(Command.Say("Over TLS"));
            ada.Close();
            await ada.ConnectAsync();
            await ada.SendAsync(Command.Say("And again"));
        }

        public static async Task ACertificateIsRefusedIfItIsUntrustedForgedExpiredOrForAnotherAddress()
        {
            await EndsAs(Frames.Join(await Host.Ask("serve tls valid"), "Ada"), "ok");
            foreach (var fault in new[] { "untrusted", "forged", "expired", "for another address", "for a client" })
            {
                var joining = Frames.Join(await Host.Ask($"serve tls {fault}"), "Ada");
                await Frames.Until(() => joining.IsCompleted);
                Equal((fault, Outcome(joining)), (fault, ErrorCodes.Disconnected));
            }
        }

        public static async Task APathWithoutAGameFailsTheJoin() =>
            await EndsAs(Frames.Join((await Host.Ask("serve tls valid")).Split('#')[0] + "nothing", "Ada"), ErrorCodes.Disconnected);

        public static void OnlyAWholeAddressAmongTheAlternativeNamesCounts()
        {
            var v4 = IPAddress.Parse("203.0.113.7");
            var v6 = IPAddress.Parse("2001:db8::7");
            static byte[] Element(byte tag, params byte[] content) =>
                new byte[] { tag, 0x81, (byte)content.Length }.Concat(content).ToArray();
            var hidden = Element(0x82, new byte[] { 0x87, 4 }.Concat(v4.GetAddressBytes()).ToArray());
            var names = Element(0x30, hidden
                .Concat(Element(0x82, v4.GetAddressBytes()))
                .Concat(Element(0x87, v6.GetAddressBytes()))
                .ToArray());
            True(AddressCertificate.Lists(names, v6), "the IPv6 address is listed");
            True(!AddressCertificate.Lists(names, v4), "a DNS name is no address");
            True(!AddressCertificate.Lists(names, IPAddress.Parse("32.1.13.184")), "the start of an address is no address");
            Throws<ArgumentOutOfRangeException>(() => AddressCertificate.Lists(names.SkipLast(1).ToArray(), v6));
        }
    }
}
