package io.github.dockerdigest.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Unchecked;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.stream.Stream;
import okio.Buffer;
import okio.ByteString;

/**
 * Stands in for Sigstore's servers, which no package has: it issues certificates and log receipts
 * that the real cosign accepts under {@link #trustedRoot}. One key serves as CA and as both logs.
 */
final class TestSigstore {
  static final String ISSUER = "https://login.example.com";

  private static final Instant SIGNED_AT = Instant.parse("2025-01-01T00:05:00Z");
  private static final String IN_TOTO = "application/vnd.in-toto+json";
  private static final ByteString ECDSA_SHA256 = hex("300a06082a8648ce3d040302");
  private static final ByteString CRITICAL = hex("0101ff");
  private static final ByteString CA_NAME = hex("300d310b300906035504030c026361");

  private final KeyPair authority;
  private final KeyPair signer;
  private final ByteString logId;

  /** The same seed gives the same keys. */
  TestSigstore(int seed) {
    SecureRandom random = Unchecked.get(() -> SecureRandom.getInstance("SHA1PRNG"));
    random.setSeed(seed);
    KeyPairGenerator generator = Unchecked.get(() -> KeyPairGenerator.getInstance("EC"));
    generator.initialize(256, random);
    this.authority = generator.generateKeyPair();
    this.signer = generator.generateKeyPair();
    this.logId = publicKey(authority).sha256();
  }

  PublicKey signersKey() {
    return signer.getPublic();
  }

  JsonNode trustedRoot() {
    String since = "'validFor':{'start':'2024-01-01T00:00:00Z'}";
    String log =
        "{'baseUrl':'https://log.invalid','hashAlgorithm':'SHA2_256','logId':{'keyId':'%s'},'publicKey':{'rawBytes':'%s','keyDetails':'PKIX_ECDSA_P256_SHA_256',%s}}"
            .formatted(logId.base64(), publicKey(authority).base64(), since);
    ByteString root =
        issue(
            unsigned(
                CA_NAME,
                authority,
                "240101000000Z",
                "490101000000Z",
                der(0x30, hex("0603551d13"), CRITICAL, der(4, hex("30030101ff"))),
                der(0x30, hex("0603551d0f"), CRITICAL, der(4, hex("03020106")))));
    return Lab.json(
        "{'mediaType':'application/vnd.dev.sigstore.trustedroot+json;version=0.1','tlogs':[%1$s],'ctlogs':[%1$s],'certificateAuthorities':[{'uri':'https://ca.invalid','certChain':{'certificates':[{'rawBytes':'%2$s'}]},%3$s}]}"
            .formatted(log, root.base64(), since));
  }

  /** The annotations of a {@code .sig} layer with this payload. */
  ObjectNode annotations(String identity, byte[] payload) {
    String certificate = pem("CERTIFICATE", certificate(identity));
    String signature = sign(signer, ByteString.of(payload)).base64();
    JsonNode entry =
        entry(
            "hashedrekord",
            "{'data':{'hash':{'algorithm':'sha256','value':'%s'}},'signature':{'content':'%s','publicKey':{'content':'%s'}}}"
                .formatted(Digest.of(payload).hex(), signature, utf8(certificate).base64()));
    return Json.object()
        .put("dev.cosignproject.cosign/signature", signature)
        .put("dev.sigstore.cosign/certificate", certificate)
        .put(
            "dev.sigstore.cosign/bundle",
            Json.object()
                .put("SignedEntryTimestamp", receipt(entry))
                .set("Payload", entry)
                .toString());
  }

  byte[] bundle(String identity, Digest image, String predicateType) {
    ByteString statement =
        utf8(
            Lab.json(
                    "{'_type':'https://in-toto.io/Statement/v1','subject':[{'digest':{'sha256':'%s'}}],'predicateType':'%s','predicate':{}}",
                    image.hex(), predicateType)
                .toString());
    String signature =
        sign(
                signer,
                utf8("DSSEv1 28 %s %d %s".formatted(IN_TOTO, statement.size(), statement.utf8())))
            .base64();
    JsonNode envelope =
        Lab.json(
            "{'payload':'%s','payloadType':'%s','signatures':[{'sig':'%s'}]}",
            statement.base64(), IN_TOTO, signature);
    ByteString certificate = certificate(identity);
    JsonNode entry =
        entry(
            "dsse",
            "{'envelopeHash':{'algorithm':'sha256','value':'%s'},'payloadHash':{'algorithm':'sha256','value':'%s'},'signatures':[{'signature':'%s','verifier':'%s'}]}"
                .formatted(
                    Digest.of(envelope.toString()).hex(),
                    statement.sha256().hex(),
                    signature,
                    utf8(pem("CERTIFICATE", certificate)).base64()));
    return Json.bytes(
        Lab.json(
            "{'mediaType':'application/vnd.dev.sigstore.bundle+json;version=0.1','dsseEnvelope':%s,'verificationMaterial':{'x509CertificateChain':{'certificates':[{'rawBytes':'%s'}]},"
                + "'tlogEntries':[{'logIndex':'1','logId':{'keyId':'%s'},'kindVersion':{'kind':'dsse','version':'0.0.1'},'integratedTime':'%d','inclusionPromise':{'signedEntryTimestamp':'%s'},'canonicalizedBody':%s}]}}",
            envelope,
            certificate.base64(),
            logId.base64(),
            SIGNED_AT.getEpochSecond(),
            receipt(entry),
            entry.path("body")));
  }

  /** With an embedded timestamp; see https://www.rfc-editor.org/rfc/rfc6962#section-3.2 */
  ByteString certificate(String identity) {
    ByteString extensions =
        join(
            der(0x30, hex("0603551d0f"), CRITICAL, der(4, hex("03020780"))),
            der(0x30, hex("0603551d25"), der(4, hex("300a06082b06010505070303"))),
            der(
                0x30,
                hex("0603551d11"),
                CRITICAL,
                der(4, der(0x30, der(identity.contains("://") ? 0x86 : 0x81, utf8(identity))))),
            der(0x30, hex("060a2b0601040183bf300108"), der(4, der(0x0c, utf8(ISSUER)))));
    ByteString before = leaf(extensions);
    ByteString time = new Buffer().writeLong(SIGNED_AT.toEpochMilli()).readByteString();
    ByteString signature =
        sign(
            authority,
            join(hex("0000"), time, hex("0001"), logId, hex("00"), sized(before), hex("0000")));
    ByteString stamps =
        sized(sized(join(hex("00"), logId, time, hex("00000403"), sized(signature))));
    return issue(
        leaf(join(extensions, der(0x30, hex("060a2b06010401d679020402"), der(4, der(4, stamps))))));
  }

  static byte[] payload(Digest image) {
    return Json.bytes(
        Lab.json(
            "{'critical':{'image':{'docker-manifest-digest':'%s'},'type':'cosign container image"
                + " signature'}}",
            image));
  }

  static String pem(String label, ByteString der) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(
            label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der.toByteArray()));
  }

  /** The fields are in the canonical order, in which the log signs them. */
  private JsonNode entry(String kind, String spec) {
    return Lab.json(
        "{'body':'%s','integratedTime':%d,'logID':'%s','logIndex':1}",
        utf8(Lab.json("{'apiVersion':'0.0.1','kind':'%s','spec':%s}", kind, Lab.json(spec))
                .toString())
            .base64(),
        SIGNED_AT.getEpochSecond(),
        logId.hex());
  }

  private String receipt(JsonNode entry) {
    return sign(authority, utf8(entry.toString())).base64();
  }

  private ByteString leaf(ByteString extensions) {
    return unsigned(der(0x30), signer, "250101000000Z", "250101001000Z", extensions);
  }

  private static ByteString unsigned(
      ByteString name, KeyPair owner, String from, String until, ByteString... extensions) {
    return der(
        0x30,
        hex("a003020102020101"),
        ECDSA_SHA256,
        CA_NAME,
        der(0x30, der(0x17, utf8(from)), der(0x17, utf8(until))),
        name,
        publicKey(owner),
        der(0xa3, der(0x30, extensions)));
  }

  private ByteString issue(ByteString unsigned) {
    return der(0x30, unsigned, ECDSA_SHA256, der(3, hex("00"), sign(authority, unsigned)));
  }

  private static ByteString sign(KeyPair key, ByteString data) {
    return Unchecked.get(
        () -> {
          Signature signature = Signature.getInstance("SHA256withECDSA");
          signature.initSign(key.getPrivate());
          signature.update(data.toByteArray());
          return ByteString.of(signature.sign());
        });
  }

  private static ByteString der(int tag, ByteString... parts) {
    ByteString value = join(parts);
    Buffer out = new Buffer().writeByte(tag);
    if (value.size() > 0xff) {
      out.writeByte(0x82).writeByte(value.size() >> 8);
    } else if (value.size() > 0x7f) {
      out.writeByte(0x81);
    }
    return out.writeByte(value.size()).write(value).readByteString();
  }

  private static ByteString sized(ByteString value) {
    return new Buffer().writeShort(value.size()).write(value).readByteString();
  }

  private static ByteString join(ByteString... parts) {
    Buffer out = new Buffer();
    Stream.of(parts).forEach(out::write);
    return out.readByteString();
  }

  private static ByteString publicKey(KeyPair pair) {
    return ByteString.of(pair.getPublic().getEncoded());
  }

  private static ByteString hex(String digits) {
    return ByteString.decodeHex(digits);
  }

  private static ByteString utf8(String text) {
    return ByteString.encodeUtf8(text);
  }
}
