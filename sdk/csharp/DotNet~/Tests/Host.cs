using System;
using System.Threading.Tasks;

namespace Driftlands.Tests
{
    /// <summary>
    /// Asks the Go test to start and stop servers: one line to standard output, and one from standard input.
    /// </summary>
    internal static class Host
    {
        /// <summary>
        /// The requests are listed in e2e/cli/csharp_linux_test.go. Those that start a server answer with its link.
        /// </summary>
        public static async Task<string> Ask(string request)
        {
            Console.WriteLine(request);
            return await Task.Run(Console.ReadLine) ?? throw new InvalidOperationException($"No answer to {request}.");
        }
    }
}
