package io.github.dockerdigest.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.nio.file.Path;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.HttpUrl;
import okhttp3.tls.HeldCertificate;

/** Issues the signed tokens that a real registry checks. It has one account. */
final class TokenService implements AutoCloseable {
  static final Credentials PASSWORD = Credentials.basic("ci", "planted-password");
  static final String IDENTITY_TOKEN = "planted-identity";

  private final HeldCertificate signer =
      new HeldCertificate.Builder().rsa2048().certificateAuthority(0).build();
  private final List<String> issued = new CopyOnWriteArrayList<>();
  private final ScriptedServer server = ScriptedServer.onLoopback(this::answer);

  /** The variables that make a registry trust this service. */
  Map<String, String> variables() {
    Path bundle = Lab.write(Lab.directory("token").resolve("root.pem"), signer.certificatePem());
    return Map.of(
        "REGISTRY_AUTH", "token",
        "REGISTRY_AUTH_TOKEN_REALM", "http://" + server.host() + "/token",
        "REGISTRY_AUTH_TOKEN_SERVICE", "lab",
        "REGISTRY_AUTH_TOKEN_ISSUER", "lab",
        "REGISTRY_AUTH_TOKEN_ROOTCERTBUNDLE", bundle.toString());
  }

  List<String> issued() {
    return issued;
  }

  /** A token to pull this repository. */
  String issue(String repository) {
    String certificate =
        Base64.getEncoder().encodeToString(Unchecked.get(signer.certificate()::getEncoded));
    JsonNode header = Lab.json("{'alg':'RS256','x5c':['%s']}", certificate);
    JsonNode claims =
        Lab.json(
            "{'iss':'lab','aud':'lab','exp':%d,'access':[{'type':'repository','name':'%s','actions':['pull']}]}",
            Instant.now().plusSeconds(600).getEpochSecond(), repository);
    String signed = encode(Json.bytes(header)) + "." + encode(Json.bytes(claims));
    String token = signed + "." + encode(Unchecked.get(() -> sign(signed)));
    issued.add(token);
    return token;
  }

  @Override
  public void close() {
    server.close();
  }

  /** Like real services, it gives an anonymous client a token without permissions. */
  private WireResponse answer(WireRequest request) {
    boolean post = request.method().equals("POST");
    HttpUrl form =
        HttpUrl.get(
            "http://lab" + (post ? "?" + new String(request.body(), UTF_8) : request.target()));
    boolean known =
        IDENTITY_TOKEN.equals(form.queryParameter("refresh_token"))
            || PASSWORD.password().equals(form.queryParameter("password"))
            || ("Basic " + PASSWORD.encoded()).equals(request.headers().get("authorization"));
    String token = issue(known ? form.queryParameter("scope").split(":")[1] : "nothing");
    return WireResponse.json(200, Map.of(post ? "access_token" : "token", token));
  }

  private byte[] sign(String text) throws Exception {
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(signer.keyPair().getPrivate());
    signature.update(text.getBytes(UTF_8));
    return signature.sign();
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
