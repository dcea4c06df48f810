// Stand-ins for the parts of Unity that the sample uses, so that a change to the library that breaks the sample
// fails the build. Nothing runs them.

using System;

namespace UnityEngine
{
    public enum PrimitiveType { Cube }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeFieldAttribute : Attribute { }

    public readonly struct Vector3
    {
        public Vector3(float x, float y, float z) { }
    }

    public sealed class Transform
    {
        public Vector3 position { get; set; }
        public Vector3 localScale { get; set; }
    }

    public sealed class GameObject
    {
        public Transform transform { get; } = new();
        public static GameObject CreatePrimitive(PrimitiveType type) => new();
    }

    public class MonoBehaviour
    {
        public Transform transform { get; } = new();
        public static void Destroy(GameObject target) { }
    }

    public static class Application
    {
        public static bool runInBackground { get; set; }
    }

    public static class Time
    {
        public static float unscaledDeltaTime => 0;
    }

#if ENABLE_LEGACY_INPUT_MANAGER // otherwise Unity has this class too, but each call throws
    public static class Input
    {
        public static float GetAxisRaw(string axisName) => 0;
    }
#endif

    public static class Debug
    {
        public static void Log(object message) { }
        public static void LogWarning(object message) { }
    }

    public static class PlayerPrefs
    {
        public static string GetString(string key) => "";
        public static void SetString(string key, string value) { }
        public static void Save() { }
    }
}

#if ENABLE_INPUT_SYSTEM
namespace UnityEngine.InputSystem
{
    public sealed class KeyControl
    {
        private readonly float value = 1;
        public float ReadValue() => value;
    }

    public sealed class Keyboard
    {
        public static Keyboard? current => null;
        public KeyControl leftArrowKey { get; } = new();
        public KeyControl rightArrowKey { get; } = new();
        public KeyControl upArrowKey { get; } = new();
        public KeyControl downArrowKey { get; } = new();
    }
}
#endif
