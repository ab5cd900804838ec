package io.github.dockerdigest.daemon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.io.PrintStream;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

/** The resident agent's log: one line for each event, as text or as JSON. */
record EventLog(PrintStream stream, Clock clock, Supplier<String> format) {

  void info(String event, String message) {
    write("info", Json.object().put("event", event), message);
  }

  /** Writes an ordinary log message, with the event name {@code log}. */
  void plain(String level, String message) {
    write(level, Json.object().put("event", "log"), message);
  }

  /** {@code fields} must include {@code event}. Only the JSON format shows the fields. */
  void write(String level, ObjectNode fields, String message) {
    String time = clock.instant().truncatedTo(ChronoUnit.MILLIS).toString();
    if (format.get().equals("json")) {
      ObjectNode line = Json.object().put("time", time).put("level", level).put("message", message);
      fields.properties().forEach(field -> line.putIfAbsent(field.getKey(), field.getValue()));
      stream.println(Json.string(line));
    } else {
      stream.println(time + " " + level + ": " + message.replaceAll("\\p{Cc}+", " "));
    }
  }
}
