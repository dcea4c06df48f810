#nullable enable

using System;
using System.Collections.Generic;
using UnityEngine;
#if ENABLE_INPUT_SYSTEM && !ENABLE_LEGACY_INPUT_MANAGER
using UnityEngine.InputSystem;
#endif

namespace Driftlands.Samples
{
    /// <summary>
    /// Put this on a capsule, and paste a link into the Inspector. The arrow keys walk, and structures are cubes.
    /// One tile is one unit of Unity's space, and north is +Z.
    /// </summary>
    public sealed class Walker : MonoBehaviour
    {
        [SerializeField] private string link = "http://localhost:7780/#invite=CODE";
        [SerializeField] private string playerName = "Ada";

        private readonly Dictionary<string, GameObject> cubes = new();
        private DriftlandsClient? client;
        private MovementPredictor? predictor;

        private async void Start()
        {
            Application.runInBackground = true; // otherwise Update stops when the window loses the focus
            client = new DriftlandsClient(link, new ClientOptions { Name = playerName, TokenStore = new Prefs() });
            predictor = new MovementPredictor(client);
            client.Welcomed += () => ShowAll(client.World.Tables);
            client.Ticked += ShowChanges;
            client.StatusChanged += (status, error) => Debug.Log($"{status} {error?.Message}");
            try
            {
                await client.ConnectAsync();
                await client.SendAsync(Command.Say("Hello from Unity"));
            }
            catch (DriftlandsException error)
            {
                Debug.LogWarning(error.Message);
            }
        }

        private void Update()
        {
            if (client == null || predictor == null)
            {
                return;
            }
            client.Update();
            var (right, up) = ReadArrows();
            predictor.Update(Time.unscaledDeltaTime, (int)(100 * right), (int)(-100 * up));
            var tiles = predictor.DisplayPosition * (1.0 / Movement.UnitsPerTile);
            transform.position = new Vector3((float)tiles.X, 1, (float)-tiles.Y);
        }

        // A project's Active Input Handling sets these symbols. A new project has only the Input System.
    #if ENABLE_INPUT_SYSTEM && !ENABLE_LEGACY_INPUT_MANAGER
        private static (float Right, float Up) ReadArrows()
        {
            if (Keyboard.current is not { } keys)
            {
                return (0, 0);
            }
            var right = keys.rightArrowKey.ReadValue() - keys.leftArrowKey.ReadValue();
            var up = keys.upArrowKey.ReadValue() - keys.downArrowKey.ReadValue();
            return (right, up);
        }
    #else
        private static (float Right, float Up) ReadArrows() => (Input.GetAxisRaw("Horizontal"), Input.GetAxisRaw("Vertical"));
    #endif

        private void OnDestroy() => client?.Dispose();

        private void ShowAll(Tables tables)
        {
            foreach (var cube in cubes.Values)
            {
                Destroy(cube);
            }
            cubes.Clear();
            foreach (var (id, row) in tables.Structures)
            {
                Show(id, row);
            }
        }

        private void ShowChanges(Changes changes)
        {
            foreach (var (id, row) in changes.Structures)
            {
                if (cubes.Remove(id, out var old))
                {
                    Destroy(old);
                }
                if (row != null)
                {
                    Show(id, row);
                }
            }
        }

        private void Show(string id, StructureRow row)
        {
            var cube = GameObject.CreatePrimitive(PrimitiveType.Cube);
            cube.transform.position = new Vector3(row.X + row.W / 2f, 0.5f, -(row.Y + row.H / 2f));
            cube.transform.localScale = new Vector3(row.W, 1, row.H);
            cubes[id] = cube;
        }

        private sealed class Prefs : ITokenStore
        {
            public string? Load(Uri server) => PlayerPrefs.GetString($"driftlands token {server}");

            public void Save(Uri server, string token)
            {
                PlayerPrefs.SetString($"driftlands token {server}", token);
                PlayerPrefs.Save();
            }
        }
    }
}
