"""Throw-away certificate authorities and server certificates, for serving the local AWS over TLS."""

import ipaddress
import itertools
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
Days = tuple[int, int]
"""The first and last day of validity, counted from now."""

VALID: Days = (-1, 30)
EXPIRED: Days = (-30, -1)


@dataclass(frozen=True)
class ServerFiles:
    certificate: Path
    key: Path


class Authority:
    """A root that writes its files into `folder`. `bundle` is what AWS_CA_BUNDLE names to trust it.

    AWS's own chains are RSA, which a benchmark should match. Elliptic keys are much quicker to make.
    """

    def __init__(self, folder: Path, name: str = "Local AWS root", *, use_rsa: bool = False) -> None:
        self._folder = folder
        self._use_rsa = use_rsa
        self._serials = itertools.count(1)
        self._name = _name(name)
        self._key = self._new_key()
        root = (
            self._draft(self._name, self._key, VALID)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(_signs_certificates(), critical=True)
        )
        self.bundle = self._sign(root, folder / f"{name.replace(' ', '-')}.pem")

    def issue(self, host: str = "127.0.0.1", days: Days = VALID) -> ServerFiles:
        """A server's certificate, for a host name or an IP address."""
        key = self._new_key()
        stem = f"{self.bundle.stem}-server-{next(self._serials)}"
        draft = self._draft(_name(host), key, days).add_extension(
            x509.SubjectAlternativeName([_alternative_name(host)]), critical=False
        )
        key_file = self._folder / f"{stem}.key"
        key_file.write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
        )
        return ServerFiles(self._sign(draft, self._folder / f"{stem}.pem"), key_file)

    def _new_key(self) -> PrivateKey:
        if self._use_rsa:
            return rsa.generate_private_key(65537, 2048)
        return ec.generate_private_key(ec.SECP256R1())

    def _draft(self, subject: x509.Name, key: PrivateKey, days: Days) -> x509.CertificateBuilder:
        now = datetime.now(timezone.utc)
        # Python 3.13 and later refuse a chain without the two key identifiers.
        return (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(self._name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now + timedelta(days=days[0]))
            .not_valid_after(now + timedelta(days=days[1]))
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
        )

    def _sign(self, draft: x509.CertificateBuilder, path: Path) -> Path:
        path.write_bytes(draft.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
        return path


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _signs_certificates() -> x509.KeyUsage:
    return x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=True,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
