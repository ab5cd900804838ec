package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A step as users see it, in {@code plan}, a dry run, Puppet's noop and the report of a run. The
 * fields are part of the public JSON output.
 *
 * @param target an image, a tag or a workload
 * @param description the words that follow the verb in a message
 */
public record Change(Verb action, String target, String description, String reason) {

  /** What a step does. The names are public. */
  public enum Verb {
    PULL("pull", "pulled"),
    TAG("tag", "tagged"),
    RESTART("restart", "restarted"),
    /** For a stopped container, which is not started. */
    REPLACE("replace", "replaced"),
    /** For a hook, or a one-shot container (a job) that other containers wait for. */
    RUN("run", "ran"),
    /** For a swarm service. */
    UPDATE("update", "updated"),
    ROLL_BACK("roll back", "rolled back"),
    RESUME("resume", "resumed"),
    /** For a workload that a failed update left down. */
    START("start", "started"),
    /** For a failed probation that is not rolled back. */
    RECORD("record", "recorded");

    private final String present;
    private final String past;

    Verb(String present, String past) {
      this.present = present;
      this.past = past;
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public String planned() {
    return "would " + action.present + " " + description;
  }

  public String done() {
    return action.past + " " + description;
  }

  /**
   * The changes of a plan, in order.
   *
   * @param workloads all that the update restarts, including the dependants of the plan's
   *     containers
   */
  public static List<Change> of(ImagePlan plan, List<Workload> workloads) {
    List<Change> changes = new ArrayList<>();
    String image = plan.spec().image().toString();
    boolean rollback = plan.spec().isRollback() && plan.hasWork();
    if (rollback) {
      String move = UpdatePlanner.withdrawnDigest(plan) + " → " + UpdatePlanner.to(plan);
      changes.add(new Change(Verb.ROLL_BACK, image, move, UpdatePlanner.whyRollback(plan)));
    }
    String why = rollback ? UpdatePlanner.whyRollback(plan) : plan.tag().decision().detail();
    plan.pull()
        .ifPresent(
            target ->
                changes.add(
                    new Change(
                        Verb.PULL,
                        image,
                        plan.tag()
                            .localVersion()
                            .map(local -> move(local.digest(), target, why))
                            .orElse(target.digest() + " (was missing)"),
                        why)));
    for (Reference tag : plan.tagsToMove()) {
      changes.add(
          new Change(
              Verb.TAG,
              tag.toString(),
              tag.familiar(),
              plan.observed().quarantinedUnderTag() == null
                  ? "it has other content"
                  : "it has quarantined content"));
    }
    workloads.stream()
        .filter(each -> each.imageToRetag().isPresent())
        .forEach(each -> changes.add(retagOf(each)));
    changes.addAll(
        ofContainers(
            plan, workloads, plan.pull().isPresent() || rollback ? why : "behind the local tag"));
    for (ServicePlan service : plan.servicesDue()) {
      String name = service.service().name();
      ImageVersion target = service.decision().target();
      String detail = service.decision().detail();
      Object before = service.service().digest().<Object>map(digest -> digest).orElse("unpinned");
      changes.add(
          rollback || target == null
              ? new Change(Verb.RESTART, name, name, why)
              : new Change(
                  Verb.UPDATE,
                  name,
                  service.service() + ": " + move(before, target, detail),
                  detail));
    }
    return changes;
  }

  /** For a workload with an {@link Workload#imageToRetag}. */
  public static Change retagOf(Workload workload) {
    Reference tag = workload.image();
    return new Change(
        Verb.TAG,
        tag.toString(),
        tag.familiar() + " back to the image of " + workload.name(),
        "it has other content, which is quarantined or not known to be signed");
  }

  /** A Compose service is one workload, with the name of its first container. */
  private static Collection<Change> ofContainers(
      ImagePlan plan, List<Workload> workloads, String why) {
    List<String> due = plan.namesDue();
    Map<String, Change> changes = new LinkedHashMap<>();
    for (Workload workload : workloads) {
      String name = workload.name();
      String reason = due.contains(name) ? why : "it depends on a container that is replaced";
      if (workload.isJob()) {
        changes.put(name, job(name));
      } else if (workload.kind() != Workload.Kind.SWARM) {
        changes.put(
            name,
            workload.running()
                ? new Change(
                    Verb.RESTART,
                    name,
                    name + (workload.startsFirst() ? " (start-first)" : ""),
                    reason)
                : new Change(Verb.REPLACE, name, name + ", which stays stopped", reason));
      }
    }
    plan.jobs().forEach(job -> changes.putIfAbsent(job.name(), job(job.name())));
    due.forEach(name -> changes.putIfAbsent(name, new Change(Verb.RESTART, name, name, why)));
    return changes.values();
  }

  private static Change job(String name) {
    return new Change(Verb.RUN, name, name, "other containers wait for it to complete");
  }

  private static String move(Object before, ImageVersion target, String why) {
    return before + " → " + target.digest() + " (" + why + ")";
  }
}
