package io.muster.testkit;

import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** What {@link MusterTest} does around each test. */
final class KitExtension implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  private static final ExtensionContext.Namespace OWN =
      ExtensionContext.Namespace.create(KitExtension.class);

  @Override
  public void beforeEach(ExtensionContext context) {
    context.getStore(OWN).put(LeakCheck.class, new LeakCheck());
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == MusterTestKit.class
        && context.getTestMethod().isPresent();
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    MusterTest test = nearest(context).orElseThrow();
    return context
        .getStore(OWN)
        .getOrComputeIfAbsent(
            MusterTestKit.class,
            key ->
                MusterTestKit.builder().jvms(test.jvms()).ranksPerJvm(test.ranksPerJvm()).start());
  }

  private static Optional<MusterTest> nearest(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(context.getElement(), MusterTest.class)
        .or(() -> context.getParent().flatMap(KitExtension::nearest));
  }

  @Override
  public void afterEach(ExtensionContext context) throws InterruptedException {
    ExtensionContext.Store store = context.getStore(OWN);
    MusterTestKit kit = store.remove(MusterTestKit.class, MusterTestKit.class);
    if (kit != null) {
      kit.close();
    }
    // It is missing if an earlier extension failed before the test.
    LeakCheck leaks = store.remove(LeakCheck.class, LeakCheck.class);
    if (leaks != null) {
      leaks.verify();
    }
  }
}
