package io.github.dockerdigest.doctor;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.registry.Route;
import java.util.ArrayList;
import java.util.List;

/** Checks DNS, the proxy, the connection and TLS for one server. */
final class RouteCheck {
  private RouteCheck() {}

  /** Ends with the step that failed, if one did. */
  static List<Step> steps(Route route, Deadline deadline) {
    List<Step> steps = new ArrayList<>();
    String step = "proxy";
    try {
      boolean proxied = route.isProxied();
      step = "dns";
      steps.add(Step.passed(step, route.lookUp(deadline)));
      step = "proxy";
      String proxy = route.connectToProxy(deadline);
      Step tls = Step.attempt("tls", () -> route.checkTls(deadline));
      if (proxied && tls.errorKind() == ErrorKind.UNREACHABLE) {
        steps.add(tls.named("proxy"));
        return steps;
      }
      steps.add(Step.passed("proxy", proxy));
      if (tls.failed() && tls.errorKind() != ErrorKind.TLS && tls.errorKind() != ErrorKind.CONFIG) {
        steps.add(tls.named("connection"));
        return steps;
      }
      steps.add(Step.passed("connection", "to " + route.name()));
      steps.add(tls);
    } catch (AgentException failure) {
      steps.add(Step.failed(step, failure));
    }
    return steps;
  }
}
