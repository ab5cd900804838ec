package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PolicyLabels;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Select;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Merges the sources of an image's policy. The most specific wins: Puppet, then labels, then the
 * image's entry in the settings, then the general settings.
 */
public record EffectiveSpec(ImageSpec spec, PolicySettings settings) {

  /**
   * The spec with its merged policy, and with every container that it selects indirectly.
   *
   * @param labels the policy in the labels of each workload
   */
  public ImageSpec with(Map<String, UpdatePolicy> labels, Inventory inventory) {
    Action action = isUnselected(inventory) ? Action.REPORT : imageAction(labels.values());
    UpdatePolicy fromSettings = settings.entryOf(spec.image()).over(settings.general());
    UpdatePolicy policy =
        puppetPolicy()
            .over(PolicyLabels.merge(labels))
            .over(PolicyLabels.hooksOf(labels, fromSettings))
            .over(fromSettings)
            .with(PolicyKey.ACTION, action.toString());
    boolean residentRestarts =
        spec.caller() == Caller.RESIDENT && spec.puppet() == null && action == Action.RESTART;
    Selection selection =
        residentRestarts ? Selection.EVERYTHING : new WorkloadNames(spec, inventory).resolved();
    return spec.with(selection.with(settings.select()), policy);
  }

  /**
   * The action for a workload with these labels. The general setting and Puppet's attribute apply
   * only to the resident agent, as the other callers are told what to do by their arguments.
   */
  public Action actionOf(UpdatePolicy labels) {
    UpdatePolicy entry = settings.entryOf(spec.image());
    if (spec.caller() == Caller.RESIDENT) {
      UpdatePolicy general = spec.puppet() == null ? settings.general() : UpdatePolicy.EMPTY;
      return puppetPolicy().over(labels).over(entry).over(general).get(PolicyKey.ACTION);
    }
    return (isNamed() ? labels : labels.over(entry)).find(PolicyKey.ACTION).orElse(Action.RESTART);
  }

  /** The strongest action (report, pull or restart) that any of the image's workloads asks for. */
  private Action imageAction(Collection<UpdatePolicy> labels) {
    return isNamed()
        ? Action.RESTART
        : labels.stream()
            .map(this::actionOf)
            .max(Comparator.naturalOrder())
            .orElseGet(() -> actionOf(UpdatePolicy.EMPTY));
  }

  /** Whether the image is in the run only for workloads that have not opted in. */
  private boolean isUnselected(Inventory inventory) {
    if (settings.select() == Select.ALL
        || spec.origin() != Origin.DISCOVERED
        || spec.puppet() != null) {
      return false;
    }
    List<Map<String, String>> labels =
        Stream.concat(
                inventory.createdFrom(spec.names()).stream().map(Container::labels),
                inventory.servicesOf(spec.image()).stream().map(Service::labels))
            .toList();
    return !labels.isEmpty() && labels.stream().noneMatch(settings.select()::includes);
  }

  /** Whether a command or a Puppet resource asks for this image, or it is being rolled back. */
  private boolean isNamed() {
    return spec.origin() != Origin.DISCOVERED && spec.origin() != Origin.CONFIGURED;
  }

  private UpdatePolicy puppetPolicy() {
    PuppetSpec puppet = spec.puppet();
    return puppet == null ? UpdatePolicy.EMPTY : puppet.policy();
  }
}
