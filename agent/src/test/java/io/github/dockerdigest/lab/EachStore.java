package io.github.dockerdigest.lab;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The runs of a test that is marked {@link OnBothStores}. */
final class EachStore implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    ImageStore[] chosen =
        context.getRequiredTestMethod().getAnnotation(OnBothStores.class).byDefault();
    return Stream.of(System.getenv("LAB_ALL") == null ? chosen : ImageStore.values()).map(Run::new);
  }

  private record Run(ImageStore store)
      implements TestTemplateInvocationContext, BeforeEachCallback {
    @Override
    public String getDisplayName(int index) {
      return store.toString();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
      ((LabTest) context.getRequiredTestInstance()).use(store);
    }
  }
}
