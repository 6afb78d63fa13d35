package io.muster.bootstrap.ssh;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.CacheKey;
import io.muster.bootstrap.program.ClassPaths;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * One entry of a class path, as a jar that can be sent to a host.
 *
 * @param name follows from its content alone
 */
public record ClassPathJar(Path jar, String name, long bytes) {
  private static final int KEPT_FOLDERS = 64;
  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  /** Wraps a class path, in order. Folders become jars. */
  public static List<ClassPathJar> of(List<Path> classPath, Cache cache)
      throws IOException, InterruptedException {
    Map<String, ClassPathJar> jars = new LinkedHashMap<>();
    for (Path entry : ClassPaths.withManifestEntries(classPath)) {
      Path jar = Files.isDirectory(entry) ? pack(entry, cache) : entry;
      String name = new CacheKey().content(jar).name() + ".jar";
      jars.putIfAbsent(name, new ClassPathJar(jar, name, Files.size(jar)));
    }
    return new ArrayList<>(jars.values());
  }

  private static Path pack(Path folder, Cache cache) throws IOException, InterruptedException {
    List<Path> files = ClassPaths.files(folder);
    String key = new CacheKey().text(folder.toString()).stamps(files).name();
    return cache
        .entry("folders", key, KEPT_FOLDERS, to -> zip(folder, files, to.resolve("classes.jar")))
        .resolve("classes.jar");
  }

  private static void zip(Path folder, List<Path> files, Path jar) throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      for (Path file : files) {
        ZipEntry entry = new ZipEntry(folder.relativize(file).toString());
        entry.setTimeLocal(FIXED_TIME);
        out.putNextEntry(entry);
        Files.copy(file, out);
      }
    }
  }
}
