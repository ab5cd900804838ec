package io.github.dockerdigest.puppet;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the images that a Puppet run has managed, so that the notification at its end can list
 * the updates that are still pending.
 */
public final class ManagedImages {
  private record Entry(Resource resource, @Nullable ImagePlan plan) {}

  private final Map<Reference, Entry> entries = new LinkedHashMap<>();

  /** {@code plan} is null unless the resource was in sync when the run began. */
  public void add(Resource resource, @Nullable ImagePlan plan) {
    if (!resource.noop() && !resource.isAbsent()) {
      entries.put(resource.image(), new Entry(resource, plan));
    }
  }

  /** Passes each image's current report to {@code reports}, without a registry request. */
  public void report(Supplier<Reconciler> reconcilers, Consumer<ImageReport> reports) {
    List<Resource> unknown = new ArrayList<>();
    for (Entry entry : entries.values()) {
      if (entry.plan() == null) {
        unknown.add(entry.resource());
      } else {
        reports.accept(ImageReport.of(entry.plan()));
      }
    }
    if (!unknown.isEmpty()) {
      Reconciler reconciler =
          reconcilers
              .get()
              .offline()
              .withRunImages(entries.values().stream().map(entry -> entry.resource().spec()));
      Inventory inventory = reconciler.inventory();
      Threads.forEach(
          unknown,
          Reconciler.CONCURRENT_CHECKS,
          resource -> reports.accept(ImageReport.of(reconciler.plan(resource.spec(), inventory))));
    }
  }
}
