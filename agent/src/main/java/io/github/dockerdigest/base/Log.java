package io.github.dockerdigest.base;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * SLF4J's back end: one line for each message, on stderr. Libraries stay silent at every level, as
 * their debug logs hold request headers, and so credentials.
 */
public final class Log implements SLF4JServiceProvider {
  private static final Output PROCESS = new Output(() -> System.err);
  private static final ThreadLocal<Output> OUTPUT =
      new InheritableThreadLocal<>() {
        @Override
        protected Output initialValue() {
          return PROCESS;
        }
      };

  private static final class Output {
    volatile BiConsumer<String, String> sink;
    volatile boolean debug;

    Output(Supplier<PrintStream> stream) {
      sink = (level, text) -> stream.get().println(level + ": " + text);
    }
  }

  /** Runs a command that logs to {@code stream}, as do the threads that it starts. */
  public static int redirect(PrintStream stream, IntSupplier command) {
    Output outer = OUTPUT.get();
    OUTPUT.set(new Output(() -> stream));
    try {
      return command.getAsInt();
    } finally {
      OUTPUT.set(outer);
    }
  }

  public static void showDebug(boolean wanted) {
    OUTPUT.get().debug = wanted;
  }

  /** Passes each level and message to {@code sink}, instead of printing them. */
  public static void sendTo(BiConsumer<String, String> sink) {
    OUTPUT.get().sink = sink;
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name ->
        name.startsWith("io.github.dockerdigest.") ? new AgentLogger() : NOPLogger.NOP_LOGGER;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0.99";
  }

  @Override
  public void initialize() {}

  private static final class AgentLogger extends LegacyAbstractLogger {
    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return OUTPUT.get().debug;
    }

    @Override
    public boolean isInfoEnabled() {
      return true;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }

    @Override
    protected String getFullyQualifiedCallerName() {
      return "";
    }

    /** Only an exception's stack frames are logged: its message may hold a secret. */
    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable thrown) {
      OUTPUT
          .get()
          .sink
          .accept(
              level == Level.WARN ? "warning" : level.name().toLowerCase(Locale.ROOT),
              MessageFormatter.basicArrayFormat(pattern, arguments)
                  + (thrown == null
                      ? ""
                      : ": "
                          + thrown.getClass().getName()
                          + " at "
                          + Arrays.toString(thrown.getStackTrace())));
    }
  }
}
