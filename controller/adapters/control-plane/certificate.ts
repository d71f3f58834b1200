import { createPrivateKey, generateKeyPairSync, randomBytes, sign, X509Certificate } from "node:crypto";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";
import { Failure } from "../../base/failure.ts";
import type { Instant } from "../../base/time.ts";

export type KeyPair = { cert: string; key: string };

const [COMMON_NAME, ORGANIZATION] = ["2.5.4.3", "2.5.4.10"];
/** SHA-256 with each kind of key that kubeadm makes. */
const SIGNATURES: Record<string, Partial<x509.AlgorithmIdentifier>> = {
  rsa: { algorithm: "1.2.840.113549.1.1.11", parameters: null },
  ec: { algorithm: "1.2.840.10045.4.3.2" },
};

/** To Kubernetes, these are the group and the user. etcd's gateway refuses a common name when etcd has users. */
export type Subject = { organization: string; commonName?: string };

function nameOf({ organization, commonName }: Subject): x509.Name {
  const part = (type: string, utf8String: string): x509.RelativeDistinguishedName =>
    new x509.RelativeDistinguishedName([
      new x509.AttributeTypeAndValue({ type, value: new x509.AttributeValue({ utf8String }) }),
    ]);
  return new x509.Name([part(ORGANIZATION, organization), ...(commonName ? [part(COMMON_NAME, commonName)] : [])]);
}

/** A client certificate with a new key. Throws `CredentialUnavailable`. */
export function issueClientCertificate(
  authority: KeyPair,
  notBefore: Instant,
  notAfter: Instant,
  subject: Subject = { organization: "repool" },
): KeyPair {
  const signer = createPrivateKey(authority.key);
  const signature = SIGNATURES[signer.asymmetricKeyType ?? ""];
  if (!signature) throw new Failure("CredentialUnavailable", "the CA's key is neither RSA nor ECDSA");
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const issuer = AsnConvert.parse(new X509Certificate(authority.cert).raw, x509.Certificate).tbsCertificate.subject;
  const usage = AsnConvert.serialize(new x509.ExtendedKeyUsage([x509.id_kp_clientAuth]));
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The first byte keeps the number positive, and its encoding the shortest.
    serialNumber: Uint8Array.from([1, ...randomBytes(15)]).buffer,
    signature: new x509.AlgorithmIdentifier(signature),
    issuer,
    validity: new x509.Validity({ notBefore: new Date(notBefore), notAfter: new Date(notAfter) }),
    subject: nameOf(subject),
    subjectPublicKeyInfo: AsnConvert.parse(
      publicKey.export({ type: "spki", format: "der" }),
      x509.SubjectPublicKeyInfo,
    ),
    extensions: new x509.Extensions([
      new x509.Extension({ extnID: x509.id_ce_extKeyUsage, extnValue: new OctetString(usage) }),
    ]),
  });
  const signed = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), signer);
  const certificate = new x509.Certificate({
    tbsCertificate,
    signatureAlgorithm: tbsCertificate.signature,
    signatureValue: Uint8Array.from(signed).buffer,
  });
  return {
    cert: new X509Certificate(Buffer.from(AsnConvert.serialize(certificate))).toString(),
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
