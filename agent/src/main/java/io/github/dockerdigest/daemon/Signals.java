package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Handles Unix signals. Java has only {@code sun.misc.Signal} for that. It is called by reflection,
 * as a direct use causes a compiler warning that cannot be suppressed.
 */
final class Signals {
  private Signals() {}

  static void on(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object adapter =
          MethodHandleProxies.asInterfaceInstance(
              handler,
              MethodHandles.dropArguments(
                  MethodHandles.publicLookup()
                      .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                      .bindTo(action),
                  0,
                  signal));
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), adapter);
    } catch (ReflectiveOperationException e) {
      throw new AgentException(
          ErrorCode.SIGNALS_UNSUPPORTED,
          "this Java cannot handle SIG" + name + "; use a full OpenJDK runtime",
          e);
    }
  }
}
