import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const backend = `http://127.0.0.1:${process.env.SAMOVAR_PORT ?? "7878"}`;
const port = 5173;

export default defineConfig({
  plugins: [react()],
  build: {
    // The bundle is read from disk or over loopback, so one chunk is the fastest start.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      // Libraries carry directives for React's compiler and server components, and neither is used here.
      onLog: (level, log, report) => (log.code === "MODULE_LEVEL_DIRECTIVE" ? undefined : report(level, log)),
    },
  },
  server: {
    host: "127.0.0.1",
    port,
    strictPort: true,
    proxy: {
      "/api": {
        target: backend,
        changeOrigin: true,
        // `samovar serve` answers only its own origin. Vouch for this page, and let it refuse any other.
        configure: (proxy) =>
          proxy.on("proxyReq", (outgoing, incoming) => {
            if (incoming.headers.origin === `http://127.0.0.1:${port}`) outgoing.setHeader("origin", backend);
          }),
      },
    },
  },
});
