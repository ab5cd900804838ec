package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Selection;
import java.util.List;

/**
 * What a command asks for.
 *
 * @param images as the user typed them
 * @param localTags other local names to give the image
 * @param selection the containers and services to restart
 * @param statusOnly whether the command only reports, so that an image that only swarm services use
 *     is not missing without a local tag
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
