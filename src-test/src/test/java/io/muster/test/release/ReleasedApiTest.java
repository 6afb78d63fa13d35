package io.muster.test.release;

import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class ReleasedApiTest {
  @Test
  void programsWrittenForAReleaseStillCompileAndLink()
      throws IOException, ReflectiveOperationException {
    Set<String> today = new TreeSet<>(ApiSurface.of(Muster.class));
    try (JavaFileManager files =
        ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null)) {
      StandardLocation path = StandardLocation.CLASS_PATH;
      for (String name : List.of("io.muster", "io.muster.testkit")) {
        for (JavaFileObject file :
            files.list(path, name, Set.of(JavaFileObject.Kind.CLASS), false)) {
          Class<?> type = Class.forName(files.inferBinaryName(path, file));
          if (type.getEnclosingClass() == null) {
            today.addAll(ApiSurface.of(type));
          }
        }
      }
    }

    ReleasedList.named("api.txt").assertKeptBy(today);
  }
}
