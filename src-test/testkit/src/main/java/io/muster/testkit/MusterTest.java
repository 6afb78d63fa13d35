package io.muster.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Marks a JUnit 5 test that gets a fresh {@link MusterTestKit} as a parameter. Afterwards the kit
 * is closed, and the test fails if a thread that started during it still runs or, on Linux, a TCP
 * port that was opened during it still listens. So that those are its own, it never runs in
 * parallel with another test.
 *
 * <p>On a method it stands for {@code @Test}. On a class it applies to each of its tests,
 * parameterized and repeated ones included.
 */
@Documented
@Inherited
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(KitExtension.class)
@ResourceLock(Resources.GLOBAL)
public @interface MusterTest {
  /** Returns how many JVMs the job has. */
  int jvms() default 1;

  /** Returns how many ranks each JVM holds. */
  int ranksPerJvm() default 1;
}
