package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import java.net.URI;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;

/**
 * Posts JSON to a URL, with the same proxies, root certificates and deadlines as a registry
 * request.
 */
public final class WebClient {
  private final Network network;

  WebClient(Network network) {
    this.network = network;
  }

  /**
   * Returns the HTTP status. A webhook's URL is often a secret, so messages and logs show only its
   * host.
   */
  public int post(URI address, JsonNode json, Deadline deadline) {
    HttpUrl url = HttpUrl.get(address.toString());
    Request.Builder request =
        new Request.Builder()
            .url(url)
            .post(RequestBody.create(Json.bytes(json), MediaType.get("application/json")));
    if (!url.username().isEmpty()) {
      request.header(
          "Authorization", "Basic " + Credentials.basic(url.username(), url.password()).encoded());
    }
    return HttpTransport.toWebServer(network, url)
        .send(new RegistryRequest(request.build(), 0, deadline))
        .status();
  }
}
