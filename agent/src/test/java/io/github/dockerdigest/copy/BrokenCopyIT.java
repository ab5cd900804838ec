package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokenCopyIT extends CopyLabTest {
  private static final String UPLOAD = "PUT .*/blobs/uploads/.*";

  private final Note old = target.content.push("success", Note.of("old"));
  private final Note image = source.content.push(Note.of("layer " + source.content.path()));
  private final Blob layer = image.blobs().get(1);
  private final String download = "GET .*/blobs/" + layer.digest();

  @Test
  void aCopyInterruptedAtAnyRequestLeavesACompleteImageAndTheNextRunSendsOnlyTheRest() {
    Artifact index = source.content.push(Note.listOf(image));
    Note signature = source.content.push(Note.tagOf(index) + ".sig", Note.of("signature"));
    List<Blob> blobs =
        Stream.concat(image.blobs().stream(), signature.blobs().stream()).distinct().toList();
    // A pinned source saves the 16 confirmation requests in each iteration.
    sourceTag = "latest@" + index.digest();
    int step = System.getenv("LAB_ALL") == null ? 3 : 1;
    int allowed = 0;
    for (boolean finished = false; !finished; allowed += step) {
      target = closeLater(new Side(Side.Site.TARGET));
      target.content.push("success", old);
      logIn();

      finished = copyInterruptedAfter(allowed).status() == 2;

      boolean moved = !old.digest().equals(target.digestOf("success"));
      target.assertWhole("success", moved ? index : old);
      List<String> missing =
          blobs.stream().filter(blob -> !target.has(blob)).map(Blob::digest).toList();
      assertThat(target.uploadsDuring(() -> copy().exits(moved ? 0 : 2)))
          .containsExactlyInAnyOrderElementsOf(missing);
      target.assertWhole("success", index);
      target.assertWhole(Note.tagOf(index) + ".sig", signature);
    }
    assertThat(allowed).as("requests in a whole copy").isGreaterThan(25);
  }

  @Test
  void aCopyInterruptedWithinABlobLeavesTheOldTagAndTheNextRunSendsOnlyThatBlob() {
    Note large = source.content.push(Note.of(filler(1 << 20)));
    String cut = large.blobs().get(1).digest();
    source.front.on("GET .*/blobs/" + cut, request -> source.front.forward(request).cutShort());

    // Bypass the scripted proxy, which would not forward a partial upload to the registry.
    Ran ran =
        agent.json("copy", source.tag("latest"), target.openTag("success"), "--detailed-exitcodes");

    assertFails(ran, "unreachable", "broke off");
    target.assertWhole("success", old);
    source.front.clearScript();
    assertThat(target.uploadsDuring(() -> copy().exits(2))).containsExactly(cut);
    target.assertWhole("success", large);
  }

  @ParameterizedTest
  @CsvSource({"100, y", "100, ''", "100, yy", "200000, y", "200000, ''", "262144, y"})
  void aBlobWithAWrongEndNeverReachesEvenATargetThatChecksNothing(int size, String end) {
    String text = filler(size);
    Note note = source.content.push(Note.of(text));
    String corrupt = note.blobs().get(1).digest();
    source.front.on(
        "GET .*/blobs/" + corrupt,
        request -> WireResponse.of(200).withBody(text.substring(0, size - 1) + end));
    target.front.on(UPLOAD, request -> WireResponse.of(201));

    assertThat(
            target.uploadsDuring(
                () ->
                    assertFails(
                        copy(), "bad_response", source.front.host() + " sent does not match")))
        .isEmpty();
    target.assertWhole("success", old);

    source.front.clearScript();
    target.front.clearScript();
    assertThat(target.uploadsDuring(() -> copy().exits(2))).containsExactly(corrupt);
    target.assertWhole("success", note);
  }

  @Test
  void aDownloadThatBreaksOffAndAnUploadThatIsDroppedAreTriedAgain() {
    AtomicInteger downloads = new AtomicInteger();
    AtomicInteger uploads = new AtomicInteger();
    source.front.on(
        request -> request.line().matches(download) && downloads.getAndIncrement() == 0,
        request -> source.front.forward(request).cutShort());
    target.front.on(
        request -> request.line().matches(UPLOAD) && uploads.getAndIncrement() == 0,
        request -> WireResponse.of(502));

    copy().exits(2);

    assertThat(downloads).hasValue(3);
    target.assertWhole("success", image);
  }

  @Test
  void aSlowDownloadOutlastsTheTimeoutAndAStalledOneDoesNot() throws IOException {
    Note large = source.content.push(Note.of("x".repeat(8 << 16)));
    byte[] bytes = large.blobs().get(1).bytes();

    serveFromStorage(bytes, bytes.length / 2, 0);
    assertFails(copy("--timeout", "2s"), "timeout", "stalled for 2s");
    target.assertWhole("success", old);

    serveFromStorage(bytes, bytes.length, 350);
    copy("--timeout", "2s").exits(2);
    target.assertWhole("success", large);
  }

  @Test
  void blobsAreTransferredConcurrently() {
    Note twoLayers = source.content.push(Note.of("one", "two"));
    CountDownLatch bothBegun = new CountDownLatch(2);
    source.front.on(
        "GET .*/blobs/.*",
        request -> {
          bothBegun.countDown();
          return bothBegun.await(20, TimeUnit.SECONDS)
              ? source.front.forward(request)
              : WireResponse.of(410);
        });

    copy().exits(2);

    target.assertWhole("success", twoLayers);
  }

  @Test
  void aTargetThatNeverAnswersAnUploadTimesOut() {
    target.front.on(UPLOAD, ScriptedServer::stall);

    assertFails(
        copy("--timeout", "2s"), "timeout", target.front.host() + " did not answer within 2s");
  }

  @Test
  void anUploadAddressOnAnotherHostGetsNoLogin() {
    ScriptedServer storage = closeLater(ScriptedServer.onLoopback(target.site.open()::send));
    target.front.on(
        "POST .*",
        request -> {
          WireResponse opened = target.front.forward(request);
          return opened.withHeader(
              "location",
              opened.headers().get("location").replace(target.front.host(), storage.host()));
        });

    copy().exits(2);

    assertThat(storage.requests())
        .isNotEmpty()
        .noneMatch(request -> request.headers().containsKey("authorization"));
  }

  @Test
  void aTagPushThatIsIgnoredOrRejectedFails() {
    target.front.on("PUT .*/manifests/success", request -> WireResponse.of(201));
    assertFails(copy(), "bad_response", "now gives " + old.digest());

    target.front.on(
        "PUT .*/manifests/success",
        request -> WireResponse.json(400, Lab.json("{'errors':[{'message':'tag is immutable'}]}")));
    assertFails(copy(), "bad_response", "cannot push " + target.tag("success"), "tag is immutable");
  }

  /** Text of that size that is unique to this test. */
  private String filler(int size) {
    return source.content.path() + "x".repeat(size - source.content.path().length());
  }

  /**
   * Later requests get a status that is not retried, which is faster than closing the connection.
   */
  private Ran copyInterruptedAfter(int requests) {
    AtomicInteger left = new AtomicInteger(requests);
    List<Side> sides = List.of(source, target);
    sides.forEach(
        side ->
            side.front.on(request -> left.getAndDecrement() <= 0, request -> WireResponse.of(410)));
    Ran ran = copy();
    sides.forEach(side -> side.front.clearScript());
    return ran;
  }

  /** Redirects to storage that sends 64 KiB at a time, and stalls at {@code end}. */
  private void serveFromStorage(byte[] blob, int end, int pauseMillis) throws IOException {
    HttpServer storage = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    closeLater(() -> storage.stop(0));
    storage.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, blob.length);
          for (int sent = 0; sent < end; sent += 1 << 16) {
            Unchecked.run(() -> Thread.sleep(pauseMillis));
            exchange.getResponseBody().write(blob, sent, 1 << 16);
            exchange.getResponseBody().flush();
          }
        });
    storage.start();
    source.front.on(
        "GET .*/blobs/" + Digest.of(blob),
        request ->
            WireResponse.of(307)
                .withHeader("location", "http://127.0.0.1:" + storage.getAddress().getPort()));
  }
}
