export const WEB_FLAGS = '[--port N] [--listen HOST] [--socket PATH] [--no-open]';
