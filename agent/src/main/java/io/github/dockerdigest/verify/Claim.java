package io.github.dockerdigest.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import java.io.IOException;
import java.util.List;
import okio.Buffer;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A parsed cosign signature that names the image as its subject. It is not verified yet: it may be
 * forged, or by anyone.
 *
 * @param signed the bytes that the signature covers
 * @param keyless null for a signature by a key
 */
record Claim(ByteString signed, ByteString signature, @Nullable Keyless keyless) {
  static final String SIGNATURE_PREDICATE = "https://sigstore.dev/cosign/sign/v1";

  private static final String IN_TOTO = "application/vnd.in-toto+json";
  private static final String ANNOTATION = "dev.sigstore.cosign/";

  /**
   * What cosign needs to verify a keyless signature.
   *
   * @param artifact the digest that the bundle signs
   */
  record Keyless(SigningCertificate certificate, JsonNode bundle, Digest artifact) {}

  /**
   * Reads a layer of the {@code .sig} tag. See
   * https://github.com/sigstore/cosign/blob/main/specs/SIGNATURE_SPEC.md
   */
  static Claim ofLayer(JsonNode annotations, byte[] payload, Digest image) throws Rejection {
    JsonNode critical = json(payload).path("critical");
    if (!Json.text(critical.path("type")).equals("cosign container image signature")) {
      throw Rejection.malformed("its type is not an image signature's");
    }
    requireSubject(List.of(Json.text(critical.at("/image/docker-manifest-digest"))), image);
    ByteString signature = base64(annotations.path("dev.cosignproject.cosign/signature"));
    String pem = Json.text(annotations.path(ANNOTATION + "certificate"));
    if (pem.isEmpty()) {
      return new Claim(ByteString.of(payload), signature, null);
    }
    ByteString der = base64(pem.replaceAll("-----(BEGIN|END) CERTIFICATE-----", ""));
    return new Claim(
        ByteString.of(payload),
        signature,
        new Keyless(
            new SigningCertificate(der),
            asBundle(annotations, der, payload, signature),
            Digest.of(payload)));
  }

  /** Reads a bundle. See https://github.com/sigstore/cosign/blob/main/specs/BUNDLE_SPEC.md */
  static Claim ofBundle(byte[] document, Digest image) throws Rejection {
    JsonNode bundle = json(document);
    JsonNode envelope = bundle.path("dsseEnvelope");
    if (!Json.text(envelope.path("payloadType")).equals(IN_TOTO)
        || envelope.path("signatures").size() != 1) {
      throw Rejection.malformed("it is not one signature of an in-toto statement");
    }
    ByteString payload = base64(envelope.path("payload"));
    JsonNode statement = json(payload.toByteArray());
    if (!Json.text(statement.path("predicateType")).equals(SIGNATURE_PREDICATE)) {
      throw new Rejection("an attestation, which is not a signature");
    }
    requireSubject(
        Json.elements(statement.path("subject")).stream()
            .map(
                subject ->
                    image.algorithm()
                        + ":"
                        + Json.text(subject.path("digest").path(image.algorithm())))
            .toList(),
        image);
    // https://github.com/secure-systems-lab/dsse/blob/master/protocol.md
    ByteString signed =
        new Buffer()
            .writeUtf8("DSSEv1 " + IN_TOTO.length() + " " + IN_TOTO + " " + payload.size() + " ")
            .write(payload)
            .readByteString();
    JsonNode material = bundle.path("verificationMaterial");
    JsonNode certificate =
        material.has("certificate")
            ? material.path("certificate")
            : material.at("/x509CertificateChain/certificates/0");
    return new Claim(
        signed,
        base64(envelope.at("/signatures/0/sig")),
        certificate.isMissingNode()
            ? null
            : new Keyless(
                new SigningCertificate(base64(certificate.path("rawBytes"))), bundle, image));
  }

  /**
   * The same signature as a bundle, which is the only form that all versions of cosign check
   * against a trust root. Bundle format 0.1 accepts the transparency log's signed entry timestamp
   * without an inclusion proof.
   */
  private static JsonNode asBundle(
      JsonNode annotations, ByteString certificate, byte[] payload, ByteString signature)
      throws Rejection {
    ObjectNode bundle =
        Json.object().put("mediaType", "application/vnd.dev.sigstore.bundle+json;version=0.1");
    bundle
        .putObject("messageSignature")
        .put("signature", signature.base64())
        .putObject("messageDigest")
        .put("algorithm", "SHA2_256")
        .put("digest", ByteString.of(payload).sha256().base64());
    ObjectNode material = bundle.putObject("verificationMaterial");
    material
        .putObject("x509CertificateChain")
        .putArray("certificates")
        .addObject()
        .put("rawBytes", certificate.base64());
    JsonNode receipt = annotation(annotations, "bundle");
    String log = Json.text(receipt.at("/Payload/logID"));
    if (log.matches("[0-9a-f]{64}")) {
      ObjectNode entry =
          material
              .putArray("tlogEntries")
              .addObject()
              .put("logIndex", Json.text(receipt.at("/Payload/logIndex")))
              .put("integratedTime", Json.text(receipt.at("/Payload/integratedTime")))
              .put("canonicalizedBody", Json.text(receipt.at("/Payload/body")));
      entry.putObject("logId").put("keyId", ByteString.decodeHex(log).base64());
      entry.putObject("kindVersion").put("kind", "hashedrekord").put("version", "0.0.1");
      entry
          .putObject("inclusionPromise")
          .put("signedEntryTimestamp", Json.text(receipt.path("SignedEntryTimestamp")));
    }
    String stamp =
        Json.text(annotation(annotations, "rfc3161timestamp").path("SignedRFC3161Timestamp"));
    if (!stamp.isEmpty()) {
      material
          .putObject("timestampVerificationData")
          .putArray("rfc3161Timestamps")
          .addObject()
          .put("signedTimestamp", stamp);
    }
    return bundle;
  }

  private static JsonNode annotation(JsonNode annotations, String name) throws Rejection {
    return json(Json.text(annotations.path(ANNOTATION + name)).getBytes(UTF_8));
  }

  private static void requireSubject(List<String> subjects, Digest image) throws Rejection {
    if (!subjects.contains(image.toString())) {
      throw new Rejection("a signature of another image");
    }
  }

  static JsonNode json(byte[] bytes) throws Rejection {
    try {
      return Json.parse(bytes);
    } catch (IOException e) {
      throw Rejection.malformed("it is not JSON");
    }
  }

  private static ByteString base64(JsonNode text) throws Rejection {
    return base64(Json.text(text));
  }

  private static ByteString base64(String text) throws Rejection {
    ByteString bytes = ByteString.decodeBase64(text);
    if (bytes == null || bytes.size() == 0) {
      throw Rejection.malformed("a field is missing, or is not base64");
    }
    return bytes;
  }
}
