#nullable enable

using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Driftlands
{
    /// <summary>
    /// A connection that reads, parses and writes on the thread pool. Two queues are all that it shares with the game.
    /// </summary>
    internal sealed class WebSocketConnection : IConnection
    {
        /// <summary>A minute of busy ticks. A game that falls further behind gets a new welcome instead.</summary>
        private const int MaxUnread = 3000;
        private const int ChunkBytes = 16 << 10;
        private static readonly TimeSpan CloseGrace = TimeSpan.FromSeconds(2);

        private readonly ConcurrentQueue<Message> inbox = new();
        private readonly ConcurrentQueue<string> outbox = new();

        // Both threads use these until the end. Neither has a wait handle, so neither needs to be disposed.
    #pragma warning disable CA2213
        private readonly SemaphoreSlim writerWork = new(0);
        private readonly CancellationTokenSource abort = new();
    #pragma warning restore CA2213

        private volatile bool isDisposed;

        public int Available => inbox.Count;

        /// <summary>
        /// Starts to connect. The hello goes out at once, however long the game takes over its frame.
        /// </summary>
        public static IConnection Open(Uri url, string hello)
        {
            var connection = new WebSocketConnection();
            connection.Send(hello);
            _ = Task.Run(() => connection.RunAsync(url));
            return connection;
        }

        public Message? Receive() => inbox.TryDequeue(out var message) ? message : null;

        public void Send(string text)
        {
            outbox.Enqueue(text);
            writerWork.Release();
        }

        /// <summary>Sends what is queued and a close frame, and gives the server a moment to close its end.</summary>
        public void Dispose()
        {
            isDisposed = true;
            writerWork.Release();
            abort.CancelAfter(CloseGrace);
        }

        /// <summary>
        /// Mono refuses a close frame with the code 1013. The server has still answered, so it is worth another try.
        /// </summary>
        private static bool IsRefusedFrame(Exception error) =>
            error.GetBaseException() is WebSocketException { WebSocketErrorCode: WebSocketError.Faulted };

        private async Task RunAsync(Uri url)
        {
            var isOpen = false;
            try
            {
                using var socket = await Dialer.ConnectAsync(url, abort.Token).ConfigureAwait(false);
                isOpen = true;
                if (isDisposed)
                {
                    return; // a late hello could take the player from a newer connection
                }
                inbox.Enqueue(new Opened());
                _ = WriteAsync(socket);
                inbox.Enqueue(await ReadAsync(socket).ConfigureAwait(false));
            }
            catch (Exception error)
            {
                var code = isOpen && IsRefusedFrame(error) ? Closed.ProtocolError : Closed.Lost;
                inbox.Enqueue(new Closed(code, cause: error));
            }
            finally
            {
                abort.Cancel();
            }
        }

        private async Task<Closed> ReadAsync(WebSocket socket)
        {
            var chunk = new ArraySegment<byte>(new byte[ChunkBytes]);
            while (inbox.Count < MaxUnread)
            {
                using var text = new MemoryStream();
                WebSocketReceiveResult part;
                do
                {
                    part = await socket.ReceiveAsync(chunk, abort.Token).ConfigureAwait(false);
                    text.Write(chunk.Array!, 0, part.Count);
                }
                while (!part.EndOfMessage);

                if (part.MessageType == WebSocketMessageType.Close)
                {
                    return new Closed((int?)part.CloseStatus ?? Closed.Lost, part.CloseStatusDescription ?? "");
                }
                if (part.MessageType == WebSocketMessageType.Text && MessageReader.Read(text) is { } message)
                {
                    inbox.Enqueue(message);
                }
            }
            return new Closed(Closed.Lost, cause: new InvalidOperationException("The game has stopped calling Update."));
        }

        private async Task WriteAsync(WebSocket socket)
        {
            try
            {
                while (true)
                {
                    await writerWork.WaitAsync(abort.Token).ConfigureAwait(false);
                    if (!outbox.TryDequeue(out var text))
                    {
                        break; // only Dispose wakes the writer without a message
                    }
                    var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(text));
                    await socket.SendAsync(bytes, WebSocketMessageType.Text, true, abort.Token).ConfigureAwait(false);
                }
                await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", abort.Token).ConfigureAwait(false);
            }
            catch (Exception)
            {
                // The reader reports the end of the connection, because it may yet receive the server's reason.
            }
        }
    }
}
