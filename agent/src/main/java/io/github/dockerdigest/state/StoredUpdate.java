package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.JournalEntry.Source;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Update.Retag;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link JournalEntry} and its {@link Update} on disk. Those classes describe the fields. Enum
 * values are stored in lower case.
 */
record StoredUpdate(
    List<StoredChange> images,
    List<StoredWorkload> workloads,
    List<StoredStep> steps,
    List<StoredStep> rollback,
    Map<String, String> policy,
    @Nullable List<String> relatedLocks,
    List<StoredSource> sources,
    String phase,
    int step,
    @Nullable StoredFailure failure,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<StoredHook> hooks) {

  record StoredHook(int hook, @Nullable String error, String summary, List<String> output) {
    static StoredHook of(HookResult result) {
      return new StoredHook(
          result.hook(),
          Nullables.map(result.error(), StoredUpdate::text),
          result.summary(),
          result.output());
    }

    HookResult toResult() {
      return new HookResult(
          hook, Nullables.map(error, code -> parse(ErrorCode.class, code)), summary, output);
    }
  }

  /** An {@link ImageChange}. {@code policy} is null if it equals the policy of the whole update. */
  record StoredChange(
      StoredEvent event,
      List<StoredTag> tags,
      List<StoredVersion> deploys,
      List<StoredVersion> withdraws,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, String> policy,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredPreviousTag previousTag) {
    static StoredChange of(ImageChange change, UpdatePolicy shared) {
      return new StoredChange(
          StoredEvent.of(change.event()),
          map(change.tags(), tag -> new StoredTag(tag.name(), tag.to(), tag.previous())),
          StoredVersion.ofAll(change.deploys()),
          StoredVersion.ofAll(change.withdraws()),
          change.policy().equals(shared) ? null : change.policy().values(),
          Nullables.map(change.previousTag(), StoredPreviousTag::of));
    }

    ImageChange toChange(Map<String, String> shared) {
      return new ImageChange(
          event.toEvent(),
          map(tags, tag -> new Retag(tag.name(), tag.to(), tag.previous())),
          StoredVersion.toVersions(deploys),
          StoredVersion.toVersions(withdraws),
          UpdatePolicy.parse(requireNonNullElse(policy, shared)),
          Nullables.map(previousTag, StoredPreviousTag::toPreviousTag));
    }
  }

  record StoredTag(Reference name, Digest to, @Nullable Digest previous) {}

  record StoredStep(String kind, int target) {
    static StoredStep of(Step step) {
      return new StoredStep(text(step.kind()), step.target());
    }

    Step toStep() {
      return new Step(parse(Step.Kind.class, kind), target);
    }
  }

  record StoredSource(Digest id, Platform platform, List<Reference> digests) {
    static StoredSource of(Source source) {
      return new StoredSource(source.id(), source.platform(), source.digests());
    }

    Source toSource() {
      return new Source(id, platform, digests);
    }
  }

  record StoredFailure(
      String code,
      String message,
      String workload,
      String consequence,
      @Nullable List<String> logLines) {
    static StoredFailure of(Failure failure) {
      return new StoredFailure(
          text(failure.code()),
          failure.message(),
          failure.workload(),
          text(failure.consequence()),
          failure.logLines());
    }

    Failure toFailure() {
      return new Failure(
          parse(ErrorCode.class, code),
          message,
          workload,
          parse(Consequence.class, consequence),
          requireNonNullElse(logLines, List.of()));
    }
  }

  static StoredUpdate of(JournalEntry entry) {
    Update update = entry.update();
    return new StoredUpdate(
        map(update.images(), change -> StoredChange.of(change, update.policy())),
        map(update.workloads(), StoredWorkload::of),
        map(update.steps(), StoredStep::of),
        map(update.rollback(), StoredStep::of),
        update.policy().values(),
        update.relatedLocks().stream().sorted().toList(),
        map(entry.sources(), StoredSource::of),
        text(entry.phase()),
        entry.step(),
        Nullables.map(entry.failure(), StoredFailure::of),
        entry.hooks().isEmpty() ? null : map(entry.hooks(), StoredHook::of));
  }

  JournalEntry toEntry() {
    return new JournalEntry(
        new Update(
            map(images, change -> change.toChange(policy)),
            map(workloads, StoredWorkload::toWorkload),
            map(steps, StoredStep::toStep),
            map(rollback, StoredStep::toStep),
            UpdatePolicy.parse(policy),
            Set.copyOf(requireNonNullElse(relatedLocks, List.of()))),
        map(sources, StoredSource::toSource),
        parse(Phase.class, phase),
        step,
        Nullables.map(failure, StoredFailure::toFailure),
        map(requireNonNullElse(hooks, List.of()), StoredHook::toResult));
  }

  private static <A, B> List<B> map(List<A> list, Function<A, B> function) {
    return list.stream().map(function).toList();
  }

  static String text(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  static <E extends Enum<E>> E parse(Class<E> type, String text) {
    return Enum.valueOf(type, text.toUpperCase(Locale.ROOT));
  }
}
