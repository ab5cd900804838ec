package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A minimal HTTP client and server. No server in the test libraries supports Unix sockets. Each
 * connection carries one exchange, and bodies are not streamed.
 */
public final class Wire {
  private static final int TLS_HANDSHAKE = 0x16;

  private Wire() {}

  /** Uses HTTP/1.0, so that the response is never chunked. */
  public static WireResponse send(SocketAddress server, WireRequest request) throws IOException {
    try (SocketChannel channel = SocketChannel.open(server)) {
      write(
          channel,
          request.method() + " " + request.target() + " HTTP/1.0",
          with(request.headers(), "content-length", "" + request.body().length),
          request.body());
      InputStream in = new BufferedInputStream(Channels.newInputStream(channel));
      int status = Integer.parseInt(line(in).split(" ")[1]);
      return new WireResponse(status, headers(in), in.readAllBytes());
    }
  }

  static WireRequest receive(SocketChannel channel) throws IOException {
    InputStream in = new BufferedInputStream(Channels.newInputStream(channel));
    in.mark(1);
    if (in.read() == TLS_HANDSHAKE) {
      reply(channel, WireResponse.of(400));
      throw new ProtocolException("TLS on a plain port");
    }
    in.reset();
    String[] words = line(in).split(" ");
    Map<String, String> headers = headers(in);
    byte[] body =
        headers.remove("transfer-encoding") != null
            ? chunks(in)
            : whole(in, Integer.parseInt(headers.getOrDefault("content-length", "0")));
    return new WireRequest(words[0], words[1], headers, body);
  }

  static void reply(SocketChannel channel, WireResponse response) throws IOException {
    Map<String, String> headers = new TreeMap<>(response.headers());
    headers.putIfAbsent("content-length", "" + response.body().length);
    write(channel, "HTTP/1.1 " + response.status() + " Lab", headers, response.body());
  }

  static Map<String, String> with(Map<String, String> headers, String name, String value) {
    Map<String, String> more = new TreeMap<>(headers);
    more.put(name.toLowerCase(Locale.ROOT), value);
    return more;
  }

  private static void write(
      SocketChannel channel, String first, Map<String, String> headers, byte[] body)
      throws IOException {
    StringBuilder head = new StringBuilder(first + "\r\n");
    with(headers, "connection", "close")
        .forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
    OutputStream out = Channels.newOutputStream(channel);
    out.write((head + "\r\n").getBytes(UTF_8));
    out.write(body);
  }

  private static Map<String, String> headers(InputStream in) throws IOException {
    Map<String, String> headers = new TreeMap<>();
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      String[] parts = line.split(":", 2);
      headers.merge(parts[0].toLowerCase(Locale.ROOT), parts[1].strip(), (a, b) -> a + ", " + b);
    }
    return headers;
  }

  private static byte[] chunks(InputStream in) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int size;
    do {
      size = Integer.parseInt(line(in), 16);
      body.write(whole(in, size));
      line(in);
    } while (size > 0);
    return body.toByteArray();
  }

  /** Throws if the body is incomplete. */
  private static byte[] whole(InputStream in, int size) throws IOException {
    byte[] bytes = in.readNBytes(size);
    if (bytes.length < size) {
      throw new EOFException();
    }
    return bytes;
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
