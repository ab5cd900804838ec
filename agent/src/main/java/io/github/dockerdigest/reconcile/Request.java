package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Selection;
import java.util.List;

/**
 * What a command asks for.
 *
 * @param images as typed
 * @param statusOnly whether the command only reports, so that naming an image asks for no local tag
 */
public record Request(
    Caller caller,
    List<String> images,
    List<Reference> localTags,
    Selection selection,
    boolean statusOnly) {

  public static Request of(Caller caller, List<String> images) {
    return new Request(caller, images, List.of(), Selection.NONE, false);
  }

  public static Request forStatus(List<String> images) {
    return new Request(Caller.COMMAND, images, List.of(), Selection.NONE, true);
  }

  public static Request allImages(Caller caller) {
    return of(caller, List.of());
  }

  boolean isForAllImages() {
    return images.isEmpty() && !selection.hasNames();
  }
}
