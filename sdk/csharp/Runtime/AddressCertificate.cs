#nullable enable

using System;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;

namespace Driftlands
{
    /// <summary>Checks a certificate for an IP address. The runtime still judges its chain and its dates.</summary>
    internal static class AddressCertificate
    {
        private const string AlternativeNames = "2.5.29.17";
        private const byte AddressTag = 0x87;

        public static bool IsValidFor(IPAddress address, X509Certificate? certificate, X509Chain? chain, SslPolicyErrors errors)
        {
            if (certificate == null || chain == null || errors != SslPolicyErrors.RemoteCertificateNameMismatch)
            {
                return errors == SslPolicyErrors.None;
            }
            using var parsed = new X509Certificate2(certificate.GetRawCertData());
            return parsed.Extensions[AlternativeNames] is { } names && Lists(names.RawData, address) && IsTrusted(chain);
        }

    #if UNITY_2021_3_OR_NEWER
        /// <summary>Unity's TLS reports a fault of the chain beside a wrong name, so there is nothing left to check.</summary>
        private static bool IsTrusted(X509Chain chain) => true;
    #else
        /// <summary>
        /// Mono stops at a wrong name, before it has checked any signature or date. So its validator is asked again,
        /// without a name. X509Chain cannot do that, because on Mono it does not know elliptic curves.
        /// </summary>
        private static bool IsTrusted(X509Chain chain)
        {
            static Type? MonoType(string name) => Type.GetType($"Mono.Security.Interface.{name}, Mono.Security");

            var certificates = new X509CertificateCollection();
            foreach (var element in chain.ChainElements)
            {
                certificates.Add(element.Certificate);
            }
            var validator = MonoType("CertificateValidationHelper")?.GetMethod("GetValidator")?
                .Invoke(null, new object?[] { null });
            var result = MonoType("ICertificateValidator")?.GetMethod("ValidateCertificate")?
                .Invoke(validator, new object?[] { null, false, certificates });
            return MonoType("ValidationResult")?.GetProperty("Trusted")?.GetValue(result) is true;
        }
    #endif

        /// <summary>Looks through the DER of a certificate's alternative names (RFC 5280, section 4.2.1.6).</summary>
        public static bool Lists(ArraySegment<byte> der, IPAddress address)
        {
            var names = TakeValue(ref der);
            while (names.Count > 0)
            {
                var tag = names[0];
                var name = TakeValue(ref names);
                if (tag == AddressTag && name.SequenceEqual(address.GetAddressBytes()))
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>Removes the first element, and returns its content. It throws if the element is cut short.</summary>
        private static ArraySegment<byte> TakeValue(ref ArraySegment<byte> der)
        {
            int length = der[1];
            var start = 2;
            if (length >= 0x80) // the other seven bits count the bytes of the length
            {
                var digits = der.Slice(start, length - 0x80);
                start += digits.Count;
                length = 0;
                foreach (var digit in digits)
                {
                    length = checked(length * 256 + digit);
                }
            }
            var value = der.Slice(start, length);
            der = der.Slice(start + length);
            return value;
        }
    }
}
