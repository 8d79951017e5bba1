// For BROWSER: a user who is already signed in, and follows a log-in page's redirects.
await fetch(process.argv[2]);
