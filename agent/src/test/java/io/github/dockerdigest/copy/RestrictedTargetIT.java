package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Targets behind a pull policy, or behind a proxy that limits the size of a request. */
class RestrictedTargetIT extends CopyLabTest {
  private static final String MANIFEST_READS = "(HEAD|GET) .*/manifests/.*";

  @ParameterizedTest
  @ValueSource(ints = {403, 412})
  void aTargetThatRefusesToServeItsImagesIsUpdatedAndLaterRunsReportNoChange(int status) {
    Note first = source.content.push(Note.of("first"));
    target.front.on(
        MANIFEST_READS,
        request -> {
          WireResponse reply = target.front.forward(request);
          return reply.status() == 200 ? WireResponse.of(status) : reply;
        });
    assertThat(copy().exits(2).image().path("target_digest").asText()).isEqualTo(first.digest());

    Note second = source.content.push(Note.of("second"));
    assertThat(plan()).isEqualTo("change");
    copy().exits(2);
    target.assertWhole("success", second);

    assertThat(plan()).isEqualTo("in_sync");
    target.content.push("success", first);
    assertThat(copy().exits(0).image().path("status").asText()).isEqualTo("current");
    target.assertWhole("success", second);
  }

  /** Reading the tag takes three refused requests, and looking for its manifest two more. */
  @ParameterizedTest
  @CsvSource({"3, true", "5, true", "3, false"})
  void aRefusalThatEndsDuringTheRunIsNotReportedAsAChange(int refusedRequests, boolean hasHistory) {
    Note image = source.content.push(Note.of("image"));
    if (hasHistory) {
      copy().exits(2);
    } else {
      target.content.push("success", image);
    }
    AtomicInteger left = new AtomicInteger(refusedRequests);
    target.front.on(request -> left.getAndDecrement() > 0, request -> WireResponse.of(403));

    JsonNode report = copy().exits(0).image();

    assertThat(report.path("status").asText()).isEqualTo("current");
    assertThat(report.path("changes")).isEmpty();
    assertThat(agent.json("history").succeeds().json().path("events")).hasSize(hasHistory ? 1 : 0);
  }

  @Test
  void registriesThatAnswer403ForWhatTheyLackStillCopyAnImageAndItsSignature() {
    Note image = source.content.push(Note.of("image"));
    Note signature = source.content.push(Note.tagOf(image) + ".sig", Note.of("signature"));
    for (Side side : List.of(source, target)) {
      side.front.on(
          MANIFEST_READS,
          request -> {
            WireResponse reply = side.front.forward(request);
            return reply.status() == 404 ? WireResponse.of(403) : reply;
          });
    }

    copy().exits(2);

    target.assertWhole("success", image);
    target.assertWhole(Note.tagOf(image) + ".sig", signature);
    copy().exits(0);
  }

  @Test
  void aBlobThatIsTooLargeForAProxyArrivesInChunksAlsoIfOneIsThrottled() {
    Note large = source.content.push(noteOf(300_000));
    AtomicInteger chunks = new AtomicInteger();
    target.front.on(
        request -> request.method().equals("PATCH") && chunks.incrementAndGet() == 2,
        request -> WireResponse.of(429));
    target.front.on(request -> request.body().length > 100_000, request -> WireResponse.of(413));

    copy().exits(2);

    target.assertWhole("success", large);
    assertThat(chunks).as("five of 64 KiB, one of them twice").hasValue(6);
  }

  @Test
  void aProxyThatClosesTheConnectionOnALargeBodyGetsChunksToo() {
    Note large = source.content.push(noteOf(3 << 19));
    target.front.on(
        request -> request.body().length > 1 << 20,
        request -> {
          throw new IOException("too large");
        });

    copy().exits(2);

    target.assertWhole("success", large);
  }

  @Test
  void aProxyThatRefusesEveryChunkFailsTheCopy() {
    source.content.push(noteOf(20_000));
    target.front.on(request -> request.body().length > 1000, request -> WireResponse.of(413));

    assertFails(copy(), "bad_response", "HTTP 413", "size limits");
  }

  /** The text does not repeat, so chunks in the wrong order produce another digest. */
  private Note noteOf(int size) {
    StringBuilder text = new StringBuilder(source.content.path());
    while (text.length() < size) {
      text.append(text.length());
    }
    return Note.of(text.toString());
  }

  private String plan() {
    return agent
        .api()
        .ask(
            "{'op':'plan_copy','copy':{'source':'%s','target':'%s'}}",
            source.tag("latest"), target.tag("success"))
        .path("verdict")
        .asText();
  }
}
