#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Driftlands
{
    /// <summary>
    /// One player's connection to one world. Use it from one thread, and call <see cref="Update"/> once a frame.
    /// The world and the status change, events are raised and tasks complete only inside that call.
    /// So never block that thread on one of the tasks.
    /// </summary>
    public sealed class DriftlandsClient : IDisposable
    {
        private const int MaxMessageBytes = 8 << 10;

        // The server sends a tick at least once a second, but a welcome can be as large as the saved world.
        private static readonly TimeSpan SilenceTimeout = TimeSpan.FromSeconds(10);
        private static readonly TimeSpan WelcomeTimeout = TimeSpan.FromSeconds(120);

        private readonly Link link;
        private readonly ITokenStore? tokenStore;
        private readonly Func<Uri, string, IConnection> open;
        private readonly Func<TimeSpan> clock;
        private readonly Rejoin rejoin;
        private readonly PendingCommands pending;
        private readonly Callbacks callbacks = new();

        /// <summary>What the game has asked for, and Update has yet to do.</summary>
        private readonly Queue<Action> deferred = new();

        /// <summary>The calls of ConnectAsync that wait for a welcome.</summary>
        private readonly List<Waiter> connecting = new();

        private IConnection? connection;
        private string? closingText;

        /// <summary>With a connection, when it counts as lost. Without one, when to try again.</summary>
        private TimeSpan? deadline;
        private long seq;
        private bool isUpdating;
        private bool isDisposed;

        /// <param name="link">An invite link, a personal link or the server's address.</param>
        /// <param name="options">A new player needs at least a name.</param>
        public DriftlandsClient(string link, ClientOptions? options = null)
            : this(link, options ?? new ClientOptions(), WebSocketConnection.Open, SystemClock)
        {
        }

        internal DriftlandsClient(
            string link, ClientOptions options, Func<Uri, string, IConnection> open, Func<TimeSpan> clock)
        {
            this.link = Link.Parse(link);
            this.open = open;
            this.clock = clock;
            tokenStore = options.TokenStore;
            Token = NullIfEmpty(options.Token) ?? this.link.Token ?? NullIfEmpty(tokenStore?.Load(Url)) ?? CreateToken();
            rejoin = new Rejoin(Token, this.link.Invite, options.Name);
            pending = new PendingCommands(World);
        }

        /// <summary>A welcome has replaced the tables and the content. This happens at each reconnect too.</summary>
        public event Action? Welcomed;

        /// <summary>A tick has been applied to the tables.</summary>
        public event Action<Changes>? Ticked;

        /// <summary>Raised for each of a tick's events, after <see cref="Ticked"/>.</summary>
        public event Action<GameEvent>? EventReceived;

        /// <summary>Gets the status and the error behind it, if any. Each failed attempt raises it again.</summary>
        public event Action<ConnectionStatus, DriftlandsException?>? StatusChanged;

        public World World { get; } = new();

        public ConnectionStatus Status { get; private set; }

        /// <summary>The server's base URL.</summary>
        public Uri Url => link.Url;

        /// <summary>The player's secret. Whoever has it is this player.</summary>
        public string Token { get; }

        /// <summary>A link with the token in it. Anyone who opens it plays as this player.</summary>
        public string PersonalLink => $"{Url.AbsoluteUri}#token={Uri.EscapeDataString(Token)}";

        /// <summary>
        /// Applies what has arrived, raises events, completes tasks, and reconnects if it is time. It never blocks.
        /// If an event handler throws, the rest still runs, and Update throws the exception at its end.
        /// </summary>
        public void Update()
        {
            if (isUpdating)
            {
                return;
            }
            isUpdating = true;
            try
            {
                RunDeferred();
                SettleCancelled();
                ReceiveMessages();
                CheckDeadline();
                SettleDurable();
                while (isDisposed && deferred.Count > 0)
                {
                    RunDeferred(); // there will be no next Update
                }
            }
            finally
            {
                isUpdating = false;
            }
            callbacks.Rethrow();
        }

        /// <summary>
        /// Joins the world, and completes at the welcome. It fails if the first attempt cannot reach the server, or if
        /// the server refuses for good. Cancelling it before then closes the client.
        /// </summary>
        public Task ConnectAsync(CancellationToken cancellation = default)
        {
            var waiter = NewWaiter(out var task, cancellation);
            deferred.Enqueue(() => Connect(waiter));
            return task;
        }

        /// <summary>
        /// Sends a command, and completes when it is confirmed and the tables show its effect. It is never sent twice.
        /// Cancelling ends the wait, but does not take back a command that has been sent.
        /// </summary>
        public Task<CommandResult> SendAsync(Command command, CancellationToken cancellation = default)
        {
            Send(command, NewWaiter(out var task, cancellation));
            return task;
        }

        /// <summary>Like <see cref="SendAsync"/>, but completes only when the server has saved the effect.</summary>
        public Task<CommandResult> SendDurableAsync(Command command, CancellationToken cancellation = default)
        {
            var waiter = NewWaiter(out var task, cancellation);
            Send(command, new Waiter(result => pending.AwaitDurable(result, waiter), waiter.Fail, cancellation));
            return task;
        }

        /// <summary>
        /// Completes when the server has saved a result. It outlasts a reconnect, but fails on a restart.
        /// </summary>
        public Task<CommandResult> WhenDurableAsync(CommandResult result, CancellationToken cancellation = default)
        {
            pending.AwaitDurable(result, NewWaiter(out var task, cancellation));
            return task;
        }

        /// <summary>
        /// For scripts: walks around water and walls to within reach of a goal, or as near as the latency allows.
        /// Cancelling stops the player. A newer walk cancels this one.
        /// </summary>
        public Task WalkToAsync(Point goal, double reach = 50, CancellationToken cancellation = default)
        {
            NewestWalk = new Walk(this, goal, reach, NewWaiter(out var task, cancellation));
            NewestWalk.Start();
            return task;
        }

        /// <summary>Only this walk may steer.</summary>
        internal Walk? NewestWalk { get; private set; }

        /// <summary>
        /// Leaves the game at once. The next Update changes the status and fails the tasks that wait.
        /// </summary>
        public void Close()
        {
            DropConnection();
            deferred.Enqueue(CloseNow);
        }

        /// <summary>Closes the client for good, and runs a last Update so that no task is left waiting.</summary>
        public void Dispose()
        {
            isDisposed = true;
            Close();
            Update();
        }

        internal void Send(Command command, Waiter waiter)
        {
            var text = command.ToJson(++seq);
            if (waiter.Cancellation.IsCancellationRequested)
            {
                deferred.Enqueue(waiter.Cancel);
            }
            else if (Status != ConnectionStatus.Online || connection == null)
            {
                deferred.Enqueue(() => waiter.Fail(new DriftlandsException(ErrorCodes.Disconnected, "Not connected.")));
            }
            else if (Encoding.UTF8.GetByteCount(text) > MaxMessageBytes)
            {
                // The server would close the connection over a message this large.
                deferred.Enqueue(() => waiter.Fail(new DriftlandsException(ErrorCodes.BadCommand, "That is too long.")));
            }
            else
            {
                connection.Send(text);
                pending.AwaitResult(seq, waiter);
            }
        }

        private static TimeSpan SystemClock() =>
            TimeSpan.FromSeconds((double)Stopwatch.GetTimestamp() / Stopwatch.Frequency);

        private static string? NullIfEmpty(string? text) => string.IsNullOrEmpty(text) ? null : text;

        private string CreateToken()
        {
            var bytes = new byte[16];
            using var random = RandomNumberGenerator.Create();
            random.GetBytes(bytes);
            var token = BitConverter.ToString(bytes).Replace("-", "", StringComparison.Ordinal);
            tokenStore?.Save(Url, token); // before it is sent, so that a crash during the join cannot lose the player
            return token;
        }

        private Waiter NewWaiter(out Task<CommandResult> task, CancellationToken cancellation) => isDisposed
            ? throw new ObjectDisposedException(nameof(DriftlandsClient))
            : Waiter.ForTask(out task, cancellation);

        /// <summary>
        /// What these actions defer waits for the next frame, so a script that retries cannot hang this one.
        /// </summary>
        private void RunDeferred()
        {
            for (var count = deferred.Count; count > 0; count--)
            {
                deferred.Dequeue()();
            }
        }

        private void Connect(Waiter waiter)
        {
            if (waiter.Cancellation.IsCancellationRequested)
            {
                waiter.Cancel();
                return;
            }
            connecting.Add(waiter);
            if (Status == ConnectionStatus.Online)
            {
                SettleConnecting(error: null);
            }
            else if (Status is ConnectionStatus.New or ConnectionStatus.Closed)
            {
                rejoin.Reset();
                OpenConnection();
                SetStatus(ConnectionStatus.Connecting);
            }
        }

        private void SettleCancelled()
        {
            pending.SettleCancelled();
            if (connecting.Exists(waiter => waiter.Cancellation.IsCancellationRequested))
            {
                CloseNow();
            }
        }

        private void SettleConnecting(DriftlandsException? error)
        {
            var waiters = connecting.ToArray();
            connecting.Clear();
            foreach (var waiter in waiters)
            {
                if (error == null)
                {
                    waiter.Succeed(new CommandResult(World.RunId, World.Drain, json: null));
                }
                else if (waiter.Cancellation.IsCancellationRequested)
                {
                    waiter.Cancel();
                }
                else
                {
                    waiter.Fail(error);
                }
            }
        }

        private void SettleDurable()
        {
            pending.SettleDurable();
            if (Status == ConnectionStatus.Closed)
            {
                pending.FailUnsaved();
            }
        }

        private void ReceiveMessages()
        {
            for (var count = connection?.Available ?? 0; count > 0 && connection != null; count--)
            {
                var message = connection.Receive();
                deadline = clock() + (message is Opened ? WelcomeTimeout : SilenceTimeout);
                switch (message)
                {
                    case Welcome welcome:
                        OnWelcome(welcome);
                        break;
                    case Tick tick:
                        OnTick(tick);
                        break;
                    case Closing closing:
                        closingText = closing.Text;
                        break;
                    case Closed closed:
                        OnClosed(closed);
                        break;
                }
            }
        }

        private void CheckDeadline()
        {
            if (deadline == null || clock() < deadline)
            {
                return;
            }
            if (connection == null)
            {
                OpenConnection();
            }
            else if (connection.Available == 0)
            {
                // A dead network causes no error, only silence.
                OnClosed(new Closed(Closed.Lost, cause: new TimeoutException("The server has sent nothing in time.")));
            }
        }

        private void OnWelcome(Welcome welcome)
        {
            if (!rejoin.HasJoined)
            {
                callbacks.Raise(() => tokenStore?.Save(Url, Token));
            }
            rejoin.Joined(welcome);
            World.Apply(welcome);
            Status = ConnectionStatus.Online; // so that a handler of Welcomed can send
            callbacks.Raise(Welcomed);
            SetStatus(ConnectionStatus.Online);
            SettleDurable();
            SettleConnecting(error: null);
        }

        private void OnTick(Tick tick)
        {
            World.Apply(tick);
            callbacks.Raise(Ticked, handler => handler(tick.Changes));
            foreach (var gameEvent in tick.Events)
            {
                callbacks.Raise(EventReceived, handler => handler(gameEvent));
            }
            foreach (var result in tick.Results)
            {
                pending.Confirm(result);
            }
            SettleDurable();
        }

        private void OnClosed(Closed closed)
        {
            var advice = closed.Reason == ErrorCodes.NameTaken ? ". To be that player again, use their personal link" : "";
            var message = closingText ?? $"The server closed the connection: {closed.Reason}{advice}";
            var error = closed.Reason.Length > 0
                ? new DriftlandsException(closed.Reason.Split(':')[0], message)
                : new DriftlandsException(ErrorCodes.Disconnected, $"No connection to {Url}", closed.Cause);
            Disconnect(error, rejoin.DelayAfter(closed));
        }

        private void CloseNow()
        {
            if (Status != ConnectionStatus.Closed)
            {
                Disconnect(new DriftlandsException(ErrorCodes.Disconnected, "The client was closed."), retryDelay: null);
            }
        }

        private void Disconnect(DriftlandsException error, TimeSpan? retryDelay)
        {
            DropConnection();
            deadline = clock() + retryDelay;
            SetStatus(retryDelay == null ? ConnectionStatus.Closed : ConnectionStatus.Reconnecting, error);
            pending.FailUnconfirmed();
            SettleDurable();
            if (retryDelay == null)
            {
                SettleConnecting(error);
            }
        }

        private void OpenConnection()
        {
            connection = open(link.WebSocketUrl, rejoin.Hello(World));
            deadline = clock() + SilenceTimeout;
        }

        private void DropConnection()
        {
            connection?.Dispose();
            connection = null;
            closingText = null;
            deadline = null;
        }

        private void SetStatus(ConnectionStatus status, DriftlandsException? error = null)
        {
            Status = status;
            callbacks.Raise(StatusChanged, handler => handler(status, error));
        }
    }
}
