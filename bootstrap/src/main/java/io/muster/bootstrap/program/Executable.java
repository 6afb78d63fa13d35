package io.muster.bootstrap.program;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import org.jspecify.annotations.Nullable;

/**
 * A program that is ready to run.
 *
 * @param name what the user called it
 * @param classPath without Muster's own jars
 */
public record Executable(String name, List<Path> classPath, String mainClass) {
  /**
   * Makes sense of the command line's program: a source file, a jar or a class.
   *
   * @param classPath the value of {@code -cp}, if any
   * @param first jars that come before the program's own, and so hide classes of the same name
   */
  public static Executable resolve(
      String name, @Nullable String classPath, List<Path> first, Cache cache)
      throws IOException, InterruptedException {
    List<Path> given = classPath == null ? List.of() : ClassPaths.parse(classPath);
    if (name.endsWith(".java")) {
      return SourceFile.compile(name, existing(name), ClassPaths.concat(first, given), cache);
    } else if (ClassPaths.isJar(Path.of(name))) {
      Path jar = existing(name);
      String main =
          ClassPaths.attribute(jar, Attributes.Name.MAIN_CLASS)
              .orElseThrow(
                  () ->
                      LaunchException.usage(
                          "%s names no Main-Class; run it as -cp %s MAIN".formatted(name, name)));
      List<Path> own = ClassPaths.concat(List.of(jar), given);
      return new Executable(name, ClassPaths.concat(first, own), main.strip());
    } else if (classPath == null) {
      throw LaunchException.usage(
          "'%s' is neither a .java file nor a .jar; to run a class, give its class path with -cp"
              .formatted(name));
    } else if (given.isEmpty()) {
      throw LaunchException.usage(
          "nothing on the class path '%s' exists, so %s is not there".formatted(classPath, name));
    }
    return new Executable(name, ClassPaths.concat(first, given), name);
  }

  private static Path existing(String name) {
    Path file = Path.of(name).toAbsolutePath();
    if (!Files.isRegularFile(file)) {
      throw LaunchException.usage("there is no file " + name);
    }
    return file;
  }
}
