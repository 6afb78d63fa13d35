module app {
  requires io.muster.bootstrap;

  opens app;
}
