package io.muster.bootstrap.launcher;

import io.muster.actors.security.Secret;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.launched.RankMain;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.JvmFlags;
import io.muster.bootstrap.process.JvmProcess;
import io.muster.bootstrap.process.StandardInput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a JVM of this job is started with, and first told. The program's arguments travel in the
 * brief, so no shell, locale or {@code @file} rule ever touches them.
 *
 * @param founders how many JVMs found the job
 * @param listing the job's file for {@code muster status}
 */
record Starter(
    Plan plan,
    int founders,
    ToJvm.Reach reach,
    String jobId,
    Secret secret,
    int port,
    ClassArchive archive,
    Path listing,
    Console console,
    StandardInput input) {

  /** Starts a JVM that shares its host's memory with {@code jvmsOnHost - 1} others. */
  JvmProcess start(int index, Site site, int jvmsOnHost) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(site.jdk().java());
    command.add("-D" + RankMain.INDEX_PROPERTY + "=" + index);
    if (site.isRemote()) {
      // A login by ssh often has no locale, and its output ends up on this host's terminal.
      for (String stream : List.of("file", "stdout", "stderr")) {
        command.add("-D" + stream + ".encoding=" + Charset.defaultCharset().name());
      }
    } else {
      command.addAll(archive.flags(index));
    }
    command.addAll(JvmFlags.of(site.jdk(), jvmsOnHost, plan.jvmFlags()));
    command.addAll(
        List.of(
            "-cp",
            site.classPath(),
            RankMain.class.getName(),
            site.launcherAddress().getHostAddress(),
            String.valueOf(port),
            plan.program().mainClass()));
    return JvmProcess.start(
        site.run(command), secret, index == 0 ? input : null, console, reach != ToJvm.Reach.ALONE);
  }

  ToJvm.Brief brief(Jvm jvm, long leaseMillis) {
    List<ToJvm.Choice> settings = new ArrayList<>();
    plan.overrides().forEach((key, value) -> settings.add(new ToJvm.Choice(key, value)));
    return new ToJvm.Brief(
        jobId,
        jvm.site.name(),
        jvm.founder ? jvm.rankIds : List.of(),
        founders,
        reach,
        settings,
        plan.arguments(),
        plan.tagOutput(),
        plan.trace() != null,
        jvm.site.isRemote() ? "" : listing.toString(),
        jvm.site.isRemote() ? leaseMillis : 0);
  }
}
