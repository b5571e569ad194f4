"use strict";(()=>{var h=[502,503,504],p=`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="5">
<title>(offline) whowaits</title>
<style>
body { max-width: 420px; margin: 18vh auto 0; padding: 0 24px; font: 15px/1.5 system-ui, sans-serif }
h1 { font-size: 22px; line-height: 1.3 }
</style>
<h1>The daemon cannot be reached</h1>
<p>Is <code>whowaits serve</code> running, and is this device on a network that reaches it?</p>
<p>This page tries again by itself. <a href="">Try now</a></p>
</html>`;async function a(t){let e=await fetch(t).catch(()=>{});return e&&!h.includes(e.status)?e:new Response(p,{status:503,headers:{"Content-Type":"text/html; charset=utf-8","Content-Security-Policy":"default-src 'none'; style-src 'unsafe-inline'","Cache-Control":"no-store"}})}async function r(t){let e=await self.clients.matchAll({type:"window",includeUncontrolled:!0}),[n]=t.split("#"),o=e.find(({url:i})=>new URL(i).pathname===n)??e[0];if(!o){await self.clients.openWindow(t);return}o.postMessage({open:t}),await o.focus()}var c={kind:"burst",title:"whowaits",body:"An agent may need you.",tag:"unreadable",path:"/",url:"/",sessions:[]};function l(t){try{return{...c,...JSON.parse(t)}}catch{return c}}function d(t,e){try{let n=new URL(t,e);return n.origin!==e||n.pathname.startsWith("//")?"/":n.pathname+(/^#ask(=[^&]*)?$/.test(n.hash)?n.hash:"")}catch{return"/"}}async function f(t){let e=t.kind==="clear",n=e&&await u();for(let i of await self.registration.getNotifications())(i.tag===t.tag?n:i.data.kind==="clear")&&i.close();if(n)return;let o={body:t.body,tag:t.tag,data:t,icon:"/icon-192.png",badge:"/badge.png",silent:e||null,renotify:!e&&t.tag!==""};await self.registration.showNotification(t.title,o)}async function u(){return(await self.clients.matchAll({type:"window",includeUncontrolled:!0})).some(e=>e.visibilityState==="visible")}self.addEventListener("install",()=>{self.skipWaiting()});self.addEventListener("fetch",t=>{t.request.mode==="navigate"&&t.respondWith(a(t.request))});var s=Promise.resolve();self.addEventListener("push",t=>{let e=()=>f(l(t.data?.text()??""));s=s.then(e,e),t.waitUntil(s)});self.addEventListener("notificationclick",t=>{t.notification.close(),t.waitUntil(r(d(t.notification.data.path,self.location.origin)))});})();
