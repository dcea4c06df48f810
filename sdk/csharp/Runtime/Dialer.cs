#nullable enable

using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Driftlands
{
    /// <summary>
    /// Opens a WebSocket. Mono compares a certificate only with DNS names, and its ClientWebSocket ignores a callback
    /// that could do better. So if the runtime refuses the certificate of an IP address, this class connects by itself.
    /// </summary>
    internal static class Dialer
    {
        private const int MaxAnswerBytes = 16 << 10;

        public static async Task<WebSocket> ConnectAsync(Uri url, CancellationToken abort)
        {
            var socket = new ClientWebSocket();
            try
            {
                await socket.ConnectAsync(url, abort).ConfigureAwait(false);
                return socket;
            }
            catch (Exception error)
            {
                socket.Dispose();
                if (!IsRefusedCertificate(error) || !IPAddress.TryParse(url.DnsSafeHost, out var address))
                {
                    throw;
                }
                return await ConnectToAddressAsync(address, url, abort).ConfigureAwait(false);
            }
        }

        private static bool IsRefusedCertificate(Exception? error) =>
            error != null && (error is AuthenticationException || IsRefusedCertificate(error.InnerException));

        private static async Task<WebSocket> ConnectToAddressAsync(IPAddress address, Uri url, CancellationToken abort)
        {
            var tcp = new TcpClient(address.AddressFamily) { NoDelay = true };
            try
            {
                using var closeOnAbort = abort.Register(tcp.Dispose);
                await tcp.ConnectAsync(address, url.Port).ConfigureAwait(false);
                var tls = new SslStream(tcp.GetStream(), leaveInnerStreamOpen: false,
                    (_, certificate, chain, errors) => AddressCertificate.IsValidFor(address, certificate, chain, errors));
                await tls.AuthenticateAsClientAsync(url.DnsSafeHost).ConfigureAwait(false);
                await UpgradeAsync(tls, url, abort).ConfigureAwait(false);
                return WebSocket.CreateFromStream(tls, isServer: false, null, WebSocket.DefaultKeepAliveInterval);
            }
            catch (Exception)
            {
                tcp.Dispose();
                throw;
            }
        }

        /// <summary>The opening handshake of RFC 6455, section 4.1.</summary>
        private static async Task UpgradeAsync(Stream stream, Uri url, CancellationToken abort)
        {
            var nonce = new byte[16];
            RandomNumberGenerator.Fill(nonce);
            var key = Convert.ToBase64String(nonce);
            var request =
                $"GET {url.PathAndQuery} HTTP/1.1\r\n" +
                $"Host: {url.Authority}\r\n" +
                "Connection: Upgrade\r\n" +
                "Upgrade: websocket\r\n" +
                "Sec-WebSocket-Version: 13\r\n" +
                $"Sec-WebSocket-Key: {key}\r\n\r\n";
            await stream.WriteAsync(Encoding.ASCII.GetBytes(request), abort).ConfigureAwait(false);
            var answer = await ReadHeadersAsync(stream, abort).ConfigureAwait(false);
            if (!answer.StartsWith("HTTP/1.1 101 ", StringComparison.Ordinal) ||
                !answer.Contains(AcceptanceOf(key), StringComparison.Ordinal))
            {
                throw new WebSocketException($"The server opened no WebSocket, and answered {answer.Split('\r')[0]}.");
            }
        }

        /// <summary>Reads byte by byte, because what follows the headers belongs to the WebSocket.</summary>
        private static async Task<string> ReadHeadersAsync(Stream stream, CancellationToken abort)
        {
            var text = "";
            var next = new byte[1];
            while (!text.EndsWith("\r\n\r\n", StringComparison.Ordinal))
            {
                if (text.Length == MaxAnswerBytes || await stream.ReadAsync(next, abort).ConfigureAwait(false) == 0)
                {
                    throw new WebSocketException("The server's answer is cut short, or too long.");
                }
                text += (char)next[0];
            }
            return text;
        }

        private static string AcceptanceOf(string key)
        {
    #pragma warning disable CA5350 // the protocol prescribes SHA-1, and no secret depends on it
            using var sha1 = SHA1.Create();
    #pragma warning restore CA5350
            var text = Encoding.ASCII.GetBytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
            return Convert.ToBase64String(sha1.ComputeHash(text));
        }
    }
}
