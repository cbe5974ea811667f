// The walkthrough's behaviour. It runs after page.js, which moves between its stages.
